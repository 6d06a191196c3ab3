engine_sources += files(
  'error.c',
  'geometry.c',
  'image.c',
  'labels.c',
  'palette.c',
  'parallel.c',
  'pixels.c',
  'sample.c',
  'split.c',
  'statistics.c',
  'tile-map.c',
  'translations.c',
)
