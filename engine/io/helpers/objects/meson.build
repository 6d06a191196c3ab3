reader_helpers += {
  'objects': [
    files(
      '../scans/dicom-tags.c',
      '../scans/gdcm-shim.cpp',
      'cielab.c',
      'gdcm-writer.cpp',
      'objects.c',
      'reading.c',
      'rtstruct-reading.c',
      'rtstruct-writing.c',
      'seg-reading.c',
      'seg-writing.c',
      'texts.c',
      'writing.c',
    ),
    gdcm_deps,
  ],
}
