engine_sources += files(
  'file.c',
  'imagej.c',
  'instruments.c',
  'microscopes.c',
  'ome-xml.c',
  'ome.c',
  'page.c',
  'plain.c',
  'pyramid.c',
  'reader.c',
  'series.c',
  'shaped.c',
  'value-function.c',
  'writer.c',
)
engine_deps += dependency('libtiff-4', version: '>= 4.5')
