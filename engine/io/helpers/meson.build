# Each helper's sources and libraries, by its name.
reader_helpers = {'desktop': [files('desktop.c'), dependency('gdk-pixbuf-2.0')]}
subdir('scans')
subdir('objects')

ffmpeg_deps = []
has_ffmpeg = true
foreach name : ['libavcodec', 'libavformat', 'libavutil', 'libswscale']
  ffmpeg_deps += dependency(name, required: false)
  has_ffmpeg = has_ffmpeg and ffmpeg_deps[-1].found()
endforeach
if has_ffmpeg
  reader_helpers += {'video': [files('video.c'), ffmpeg_deps]}
endif
summary('Video reader', has_ffmpeg, bool_yn: true)

helper_main = files('helper.c')

foreach name, helper : reader_helpers
  executable('levelbrush-read-' + name, 'main.c', helper_main, helper[0],
    include_directories: engine_includes,
    link_with: engine,
    dependencies: [base_deps, dependency('zlib'), helper[1]],
    install: true,
    install_dir: helper_dir,
  )
endforeach

openslide_dep = dependency('openslide', required: false)
if openslide_dep.found()
  executable('levelbrush-read-slide', 'slide.c',
    include_directories: engine_includes,
    link_with: engine,
    dependencies: [base_deps, openslide_dep],
    install: true,
    install_dir: helper_dir,
  )
endif
summary('OpenSlide reader', openslide_dep.found(), bool_yn: true)

# One file, which the interpreter of the optional readers runs.
custom_target('levelbrush-read-python',
  output: 'levelbrush-read-python',
  depend_files: files(
    'python/__main__.py',
    'python/electron.py',
    'python/light.py',
    'python/ome_zarr.py',
    'python/series.py',
  ),
  command: [python, '-m', 'zipapp', meson.current_source_dir() / 'python', '-o', '@OUTPUT@',
            '-p', '/usr/bin/python3'],
  install: true,
  install_dir: helper_dir,
  install_mode: 'rwxr-xr-x',
)
