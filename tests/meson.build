shared_module('probe', 'support/probe.c', 'find/probe.c', 'network/probe.c', 'support/probe-analysis.c', 'support/probe-files.c', 'support/probe-scans.c', 'support/probe-watch.c', '../tools/training/study.c', '../tools/training/ranker-study.c', dependencies: engine_dep)

subdir('bench')
subdir('machines')
subdir('network')
subdir('unit')
if get_option('window')
  subdir('gl')
endif
if cc.get_id() == 'clang'
  subdir('fuzz')
endif
