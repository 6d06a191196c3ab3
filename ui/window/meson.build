ui_sources += files(
  'clipboard.c',
  'editing.c',
  'exporting.c',
  'folder.c',
  'importing.c',
  'network.c',
  'opening.c',
  'sample.c',
  'saving.c',
  'scaling.c',
  'shortcuts.c',
  'window.c',
)
