# The loops over cells and pixels need the vectoriser, which GCC runs in earnest only at level 3.
cpu_kernels += static_library('auto-volume',
  'contrast.c',
  'cut.c',
  'field.c',
  'loft.c',
  'solid.c',
  include_directories: engine_includes,
  dependencies: base_deps,
  c_args: '-fno-trapping-math',
  override_options: ['optimization=3'],
  gnu_symbol_visibility: 'hidden',
)

engine_sources += files(
  'carry.c',
  'mark.c',
  'mend.c',
  'outline.c',
  'reading.c',
  'slice.c',
  'sweep.c',
  'volume.c',
)
