shared_module('probe', 'support/probe.c', dependencies: engine_dep)

subdir('unit')
