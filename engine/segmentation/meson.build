engine_sources += files(
  'blobs.c',
  'edits.c',
  'finding.c',
  'import.c',
  'lineage.c',
  'motion.c',
  'results.c',
  'run.c',
  'segmentation.c',
  'solve.c',
  'time-point.c',
  'tracking.c',
)
