engine_sources += files(
  'motion.c',
  'segmentation.c',
  'time-point.c',
  'tracking.c',
)
