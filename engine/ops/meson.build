engine_sources += files(
  'confine.c',
  'evolution.c',
  'snapshot.c',
  'job-network.c',
  'job-thread.c',
  'job.c',
  'model.c',
  'operation.c',
  'problem.c',
  'registry.c',
  'run.c',
)

subdir('filters')
subdir('drlse')
subdir('auto')
