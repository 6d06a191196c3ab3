engine_sources += files(
  'drawing.c',
  'geojson.c',
  'import.c',
  'json-view.c',
  'path.c',
)
