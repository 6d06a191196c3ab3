engine_sources += files(
  'folder.c',
  'json.c',
  'maps.c',
  'project-read.c',
  'project-reference.c',
  'project-write.c',
  'project.c',
  'sheet.c',
  'tracking.c',
  'work.c',
)

engine_deps += [dependency('json-glib-1.0'), dependency('libzip')]
