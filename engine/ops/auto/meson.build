# The graph's inner loops need the vectoriser, which GCC runs in earnest only at level 3.
auto_graph = static_library('auto-graph',
  'anchors.c',
  'cues.c',
  'evidence.c',
  'graph.c',
  'judge.c',
  'looks.c',
  'opinion.c',
  'owners.c',
  'paths.c',
  'regions.c',
  'revision.c',
  'star.c',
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
  'grid.c',
  'level-set.c',
  'marks.c',
  'patch.c',
  'plan.c',
  'sampler.c',
  'scope.c',
  'sheet.c',
)
