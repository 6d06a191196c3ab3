ui_sources += files(
  'activity-pill.c',
  'color-samples.c',
  'contour-panel.c',
  'contrast-group.c',
  'control-bar.c',
  'filter-panel.c',
  'image-panel.c',
  'object-row.c',
  'objects-panel.c',
  'preview.c',
  'tool-strip.c',
  'welcome-page.c',
)
