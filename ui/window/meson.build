ui_sources += files(
  'clipboard.c',
  'editing.c',
  'exporting.c',
  'importing.c',
  'opening.c',
  'sample.c',
  'saving.c',
  'shortcuts.c',
  'window.c',
)
