ui_deps = [
  engine_dep.partial_dependency(compile_args: true, includes: true, sources: true),
  dependency('gtk4', version: '>= 4.8'),
  dependency('libadwaita-1', version: '>= 1.2'),
  dependency('epoxy'),
]

ui_sources = files('application.c', 'settings.c', 'window-state.c')
ui_sources += gnome.compile_resources('resources', 'levelbrush.gresource.xml', c_name: 'lb_ui')

subdir('canvas')
subdir('widgets')
subdir('dialogs')
subdir('panels')
subdir('film')
subdir('results')
subdir('window')

ui = static_library('ui', ui_sources, dependencies: ui_deps)
ui_dep = declare_dependency(
  link_whole: ui,
  include_directories: '.',
  dependencies: [ui_deps, canvas_gl_dep],
)

# Compiled here too, so that the program runs from the build folder.
schemas = gnome.compile_schemas(depend_files: app_id + '.gschema.xml', build_by_default: true)
install_data(app_id + '.gschema.xml', install_dir: get_option('datadir') / 'glib-2.0/schemas')

icon_dir = get_option('datadir') / 'icons/hicolor'
install_data('icons' / app_id + '.svg', install_dir: icon_dir / 'scalable/apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: icon_dir / 'symbolic/apps')
