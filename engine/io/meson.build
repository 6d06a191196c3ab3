engine_sources += files(
  'atomic-file.c',
  'calibration.c',
  'color-csv.c',
  'color-map.c',
  'conversions.c',
  'csv-reader.c',
  'file-reading.c',
  'folder.c',
  'format.c',
  'formats/desktop.c',
  'formats/jpeg.c',
  'formats/openslide.c',
  'formats/png.c',
  'formats/pnm.c',
  'formats/python.c',
  'formats/video.c',
  'helper-client.c',
  'helper-search.c',
  'image-folder.c',
  'image-reading.c',
  'image-writing.c',
  'label-colors.c',
  'label-reading.c',
  'numbered-names.c',
  'packer.c',
  'pixel-size.c',
  'python-readers.c',
  'settings-text.c',
  'source.c',
  'stamp.c',
  'zip-writer.c',
  'overwrite.c',
)

engine_deps += [
  dependency('json-glib-1.0'),
  dependency('libjpeg'),
  dependency('libpng'),
  dependency('zlib'),
]

subdir('export')
subdir('formats/scans')
subdir('formats/tiff')
subdir('import')
