ui_sources += files(
  'fact-row.c',
  'focus.c',
  'histogram.c',
  'number-entry.c',
  'parameter-list.c',
  'stray-motion.c',
  'widgets.c',
)
