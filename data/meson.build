datadir = get_option('datadir')

i18n.merge_file(
  input: app_id + '.desktop.in',
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: get_option('window'),
  install_dir: datadir / 'applications',
)

i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: get_option('window'),
  install_dir: datadir / 'metainfo',
)

if get_option('window')
  install_man('levelbrush.1')
endif

install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')

gnome.post_install(glib_compile_schemas: get_option('window'), update_mime_database: true)
