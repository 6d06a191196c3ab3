project('levelbrush', 'c', 'cpp',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'cpp_std=c++17', 'buildtype=debugoptimized', 'warning_level=2'],
)

gnome = import('gnome')
i18n = import('i18n')
cc = meson.get_compiler('c')
python = find_program('python3')

app_id = 'org.levelbrush.Levelbrush'
prefix = get_option('prefix')
helper_dir = get_option('libdir') / 'levelbrush'

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
gencode = []
foreach arch : get_option('gpu_archs')
  gencode += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
endforeach
gencode += '-gencode=arch=compute_@0@,code=compute_@0@'.format(get_option('gpu_archs')[-1])

# An nvcc may refuse this system's C compiler or headers, or be too old for the kernels.
if nvcc.found()
  trial = run_command(nvcc, '--fatbin', '-x', 'cu', gencode, '-I', meson.current_source_dir() / 'kernels',
                      meson.current_source_dir() / 'kernels/fill.cl',
                      '-o', meson.current_build_dir() / 'trial.fatbin', check: false)
  if trial.returncode() != 0
    failure = '@0@ cannot compile:\n@1@'.format(nvcc.full_path(), (trial.stdout() + trial.stderr()).strip())
    assert(not get_option('cuda').enabled(), failure)
    warning('Building without CUDA, as ' + failure)
    nvcc = find_program('nvcc', required: get_option('cuda').disable_auto_if(true))
  endif
endif

# Every file includes the first, and few the second, so that builds with other options share a cache.
names = configuration_data()
names.set_quoted('LB_VERSION', meson.project_version())
names.set_quoted('LB_APP_ID', app_id)
names.set_quoted('GETTEXT_PACKAGE', 'levelbrush')
configure_file(output: 'project-names.h', configuration: names)

config = configuration_data()
config.set_quoted('LB_LOCALE_DIR', prefix / get_option('localedir'))
config.set_quoted('LB_HELPER_DIR', prefix / helper_dir)
config.set('LB_GPU_ARCHS', ', '.join(get_option('gpu_archs')))
config.set10('LB_HAVE_CUDA', nvcc.found())
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE', '-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wshadow', '-Wvla',
  '-Wmissing-prototypes', '-Wformat-security', '-fno-math-errno',
  language: 'c',
)

glib_deps = [dependency('gio-2.0', version: '>= 2.74'), dependency('gmodule-no-export-2.0')]
base_deps = glib_deps + [dependency('threads'), cc.find_library('m', required: false)]
engine_includes = include_directories('.', 'engine', 'engine/include')

subdir('kernels')
subdir('engine')
if introspection.found()
  subdir('python')
endif
if not get_option('wheel')
  if get_option('window')
    subdir('ui')
  endif
  subdir('app')
  subdir('data')
  subdir('po')
  if get_option('tests')
    subdir('tests')
  endif
endif

summary('CUDA kernels', nvcc.found(), bool_yn: true)
