# Each helper's sources and libraries, by its name.
reader_helpers = {'desktop': [files('desktop.c'), dependency('gdk-pixbuf-2.0')]}
subdir('scans')
subdir('objects')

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
