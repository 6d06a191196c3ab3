engine_sources += files(
  'batch-plan.c',
  'batch.c',
  'folder.c',
  'json.c',
  'maps.c',
  'operation-json.c',
  'project-read.c',
  'project-reference.c',
  'project-write.c',
  'project.c',
  'recipe-read.c',
  'recipe-run.c',
  'recipe.c',
  'sheet.c',
  'tracking.c',
  'work.c',
)

engine_deps += [dependency('json-glib-1.0'), dependency('libzip')]
