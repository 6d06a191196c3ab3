engine_sources += files(
  'error.c',
  'geometry.c',
  'image.c',
  'labels.c',
  'parallel.c',
  'pixels.c',
  'sample.c',
  'statistics.c',
  'tile-map.c',
  'translations.c',
)
