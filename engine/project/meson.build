engine_sources += files(
  'batch-plan.c',
  'batch.c',
  'operation-json.c',
  'project-read.c',
  'project-reference.c',
  'project-write.c',
  'project.c',
  'recipe-read.c',
  'recipe-run.c',
  'recipe.c',
)

engine_deps += dependency('libzip')
