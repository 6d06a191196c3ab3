# Each folder adds its files to engine_sources, and the libraries they need to engine_deps.
engine_sources = kernel_sources
engine_deps = base_deps

subdir('include')
subdir('core')
subdir('compute')
subdir('ops')
subdir('analysis')
subdir('io')
subdir('document')

engine = static_library('engine', engine_sources,
  include_directories: engine_includes,
  dependencies: engine_deps,
  link_whole: cpu_kernels,
  gnu_symbol_visibility: 'hidden',
)

# Our own programs link the whole engine, so its private headers never become a promise.
engine_dep = declare_dependency(
  link_whole: engine,
  include_directories: engine_includes,
  dependencies: engine_deps,
)

liblevelbrush = shared_library('levelbrush',
  dependencies: engine_dep,
  version: meson.project_version(),
  install: true,
)
