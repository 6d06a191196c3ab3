# The loops over cells and pixels need the vectoriser, which GCC runs in earnest only at level 3.
cpu_kernels += static_library('auto-volume',
  'branches.c',
  'carry.c',
  'contrast.c',
  'cut.c',
  'edges.c',
  'field.c',
  'loft.c',
  'reading.c',
  'recut.c',
  'solid.c',
  'surface.c',
  include_directories: engine_includes,
  dependencies: base_deps,
  c_args: '-fno-trapping-math',
  override_options: ['optimization=3'],
  gnu_symbol_visibility: 'hidden',
)

engine_sources += files(
  'mark.c',
  'mend.c',
  'outline.c',
  'slice.c',
  'sweep.c',
  'volume.c',
)
