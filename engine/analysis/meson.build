engine_sources += files(
  'census.c',
  'cube-cases.c',
  'cut.c',
  'edit.c',
  'editor.c',
  'interpolate.c',
  'measure.c',
  'mesh.c',
  'outline.c',
  'patch.c',
  'region.c',
  'shape.c',
)
