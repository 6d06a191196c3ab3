engine_sources += files(
  'atomic-file.c',
  'calibration.c',
  'color-csv.c',
  'color-map.c',
  'conversions.c',
  'csv-reader.c',
  'file-errors.c',
  'file-reading.c',
  'folder.c',
  'format.c',
  'formats/desktop.c',
  'formats/jpeg.c',
  'formats/png.c',
  'formats/pnm.c',
  'formats/tiff-ome.c',
  'formats/tiff-page.c',
  'formats/tiff-stack.c',
  'formats/tiff-writer.c',
  'formats/tiff.c',
  'helper-client.c',
  'helper-search.c',
  'image-folder.c',
  'image-reading.c',
  'image-writing.c',
  'json-text.c',
  'json.c',
  'label-reading.c',
  'numbered-names.c',
  'packer.c',
  'source.c',
  'overwrite.c',
)

engine_deps += [
  dependency('json-glib-1.0'),
  dependency('libjpeg'),
  dependency('libpng'),
  dependency('libtiff-4', version: '>= 4.5'),
  dependency('zlib'),
]

subdir('export')
subdir('formats/scans')
subdir('import')
