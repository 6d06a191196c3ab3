ui_sources += files(
  'export.c',
  'file-dialog.c',
  'measurements-window.c',
  'recipe-dialog.c',
  'results.c',
  'series-dialog.c',
)
