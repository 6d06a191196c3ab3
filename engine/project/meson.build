engine_sources += files(
  'batch-journal.c',
  'batch-plan.c',
  'batch-record.c',
  'batch.c',
  'beside.c',
  'data-set.c',
  'folder-notes.c',
  'folder-scale.c',
  'former-reading.c',
  'open.c',
  'operation-json.c',
  'outputs.c',
  'project-read.c',
  'project-reference.c',
  'project-rulers.c',
  'project-write.c',
  'project.c',
  'recipe-read.c',
  'recipe-run.c',
  'recipe.c',
)

engine_deps += dependency('libzip')
