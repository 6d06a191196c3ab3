ui_sources += files(
  'measurements-window.c',
  'plot-page.c',
  'plot.c',
  'results.c',
  'row-list.c',
  'summary-page.c',
  'table-page.c',
)
