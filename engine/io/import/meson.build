engine_sources += files(
  '../imagej-roi.c',
  'coco-masks.c',
  'coco.c',
  'drawing.c',
  'geojson.c',
  'imagej-shapes.c',
  'imagej.c',
  'import.c',
  'itk-snap.c',
  'json-view.c',
  'path.c',
)
