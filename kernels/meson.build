# A program is NAME.cl, with its CPU-only kernels, if any, in cpu/NAME.c.
programs = [
  'classify',
  'field',
  'field-wide',
  'auto',
  'drlse',
  'drlse-band',
  'drlse-band-tall',
  'drlse-compact',
  'drlse-dense',
  'drlse-quick',
  'drlse-volume',
  'fill',
  'gaussian',
  'gaussian-wide',
  'mean',
  'mean-strip',
  'mean-wide',
  'network',
  'noise',
  'noise-wide',
]

fs = import('fs')
engine_includes = [engine_includes, include_directories('.')]

embedded = []
cpu_programs = []
foreach name : programs
  embedded += files(name + '.cl')
  cpu_programs += configure_file(
    input: 'cpu/program.c.in',
    output: name + '-cpu.c',
    configuration: {'NAME': name, 'HAS_TWIN': fs.exists('cpu' / name + '.c') ? 1 : 0},
  )
  if nvcc.found()
    embedded += custom_target(name + '.fatbin',
      input: name + '.cl',
      output: name + '.fatbin',
      depfile: name + '.fatbin.d',
      command: [nvcc, '--fatbin', '-x', 'cu', '-O3', '--ftz=true', '--diag-suppress=177', gencode,
                '-I', meson.current_source_dir(), '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
    )
  endif
endforeach

kernel_sources = [custom_target('programs.c',
  input: embedded,
  output: 'programs.c',
  depfile: 'programs.c.d',
  command: [python, files('embed.py'), '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
  env: {'CC': ' '.join(cc.cmd_array())},
)]

cpu_levels = {'BASELINE': []}
if host_machine.cpu_family() == 'x86_64'
  cpu_levels += {
    'AVX2': ['-march=x86-64-v3'],
    'AVX512': ['-march=x86-64-v4', '-mprefer-vector-width=512'],
  }
endif

cpu_kernels = []
foreach level, flags : cpu_levels
  cpu_kernels += static_library('kernels-' + level.to_lower(), cpu_programs,
    c_args: flags + ['-DCPU_LEVEL=LB_CPU_' + level, '-fno-trapping-math', '-ffp-contract=fast'],
    override_options: [get_option('b_sanitize') == 'none' ? 'optimization=3' : 'optimization=1'],
    gnu_symbol_visibility: 'hidden',
  )
endforeach
