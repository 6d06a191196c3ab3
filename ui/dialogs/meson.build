ui_sources += files(
  'export.c',
  'file-dialog.c',
  'install-dialog.c',
  'recipe-dialog.c',
  'series-dialog.c',
)
