engine_sources += files(
  'coco.c',
  'csv.c',
  'ctc.c',
  'dicom.c',
  'export.c',
  'geojson.c',
  'imagej.c',
  'keyhole.c',
  'pyramid.c',
  'slicer.c',
  'surface.c',
  'svg.c',
  'table.c',
  'writers.c',
)
engine_deps += dependency('libzip')
