# The graph's inner loops need the vectoriser, which GCC runs in earnest only at level 3.
auto_graph = static_library('auto-graph',
  'appearance.c',
  'classifier.c',
  'context-features.c',
  'ensemble.c',
  'feature-table.c',
  'graph.c',
  'owners.c',
  'paths.c',
  'seeds.c',
  'star.c',
  'stroke-features.c',
  'superpixels.c',
  'weights.c',
  include_directories: engine_includes,
  dependencies: base_deps,
  c_args: '-fno-trapping-math',
  override_options: ['optimization=3'],
  gnu_symbol_visibility: 'hidden',
)
cpu_kernels += auto_graph

engine_sources += files(
  'auto.c',
  'change-mask.c',
  'crop.c',
  'grid.c',
  'level-set.c',
  'plan.c',
  'prompts.c',
  'result.c',
  'sampler.c',
)
