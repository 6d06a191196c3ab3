shared_module('probe-network', 'probe.c', dependencies: engine_dep)
