engine_sources += files(
  'coco.c',
  'csv.c',
  'export.c',
  'geojson.c',
  'imagej.c',
  'surface.c',
  'svg.c',
  'table.c',
  'writers.c',
)
engine_deps += dependency('libzip')
