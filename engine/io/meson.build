engine_sources += files(
  'atomic-file.c',
  'calibration.c',
  'color-csv.c',
  'conversions.c',
  'csv-reader.c',
  'file-errors.c',
  'format.c',
  'formats/jpeg.c',
  'formats/png.c',
  'formats/pnm.c',
  'formats/tiff-ome.c',
  'formats/tiff-page.c',
  'formats/tiff-stack.c',
  'formats/tiff-writer.c',
  'formats/tiff.c',
  'image-reading.c',
  'image-writing.c',
  'label-reading.c',
  'stdio-stream.c',
)
engine_deps += [
  dependency('libjpeg'),
  dependency('libpng'),
  dependency('libtiff-4', version: '>= 4.5'),
  dependency('zlib'),
]

subdir('export')
