engine_sources += files(
  'chunks.c',
  'drlse.c',
  'edge-map.c',
  'first-contour.c',
  'grid.c',
  'normalize.c',
  'numbering.c',
  'plan.c',
  'rest.c',
  'schedule.c',
  'smallest.c',
  'solver.c',
)
