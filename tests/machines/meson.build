shared_module('mock-drivers', 'mock-drivers.c', 'mock-rest.c',
  include_directories: engine_includes,
  dependencies: engine_deps,
)
