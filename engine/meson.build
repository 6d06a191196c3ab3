# Each folder adds its files to engine_sources, and the libraries they need to engine_deps.
engine_sources = kernel_sources
engine_deps = base_deps

subdir('include')
subdir('core')
subdir('compute')
subdir('network')
subdir('ops')
subdir('analysis')
subdir('io')
subdir('segmentation')
subdir('project')
subdir('session')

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
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'include/symbols.map',
  version: meson.project_version(),
  install: true,
)

import('pkgconfig').generate(
  name: 'levelbrush',
  description: 'Level-set segmentation and image filters on CUDA, OpenCL and the CPU',
  libraries: ['-L${libdir}', '-llevelbrush'],
  requires: 'gio-2.0',
)

introspection = dependency('gobject-introspection-1.0', required: get_option('introspection'))
if introspection.found()
  documented_sources = files(
    'analysis/table.c',
    'compute/device.c',
    'core/image-public.c',
    'io/image-reading.c',
    'io/image-writing.c',
    'ops/job.c',
    'ops/operation.c',
    'ops/registry.c',
    'ops/run.c',
    'project/open.c',
    'project/outputs.c',
    'segmentation/finding.c',
    'segmentation/import.c',
    'segmentation/lineage.c',
    'segmentation/portion.c',
    'segmentation/results.c',
    'segmentation/segmentation-image.c',
    'segmentation/segmentation.c',
    'segmentation/solve.c',
  )
  gnome.generate_gir(liblevelbrush,
    sources: public_headers + documented_sources,
    namespace: 'Levelbrush',
    nsversion: '1.0',
    identifier_prefix: 'Lb',
    symbol_prefix: 'lb',
    header: 'levelbrush/levelbrush.h',
    export_packages: 'levelbrush',
    includes: 'Gio-2.0',
    extra_args: '--quiet',
    install_gir: not get_option('wheel'),
    install_dir_typelib: get_option('libdir') / 'girepository-1.0',
    install: true,
  )
endif

subdir('io/helpers')
