cpp = meson.get_compiler('cpp')

# Debian has GDCM's headers in a folder with its version, and Fedora in one without.
gdcm_include_dir = get_option('gdcm_include_dir')
foreach folder : ['gdcm-3.0', 'gdcm-3.1', 'gdcm-3.2', 'gdcm']
  foreach root : ['/usr/local/include', '/usr/include']
    if gdcm_include_dir == '' and import('fs').is_file(root / folder / 'gdcmReader.h')
      gdcm_include_dir = root / folder
    endif
  endforeach
endforeach
if gdcm_include_dir == ''
  error('GDCM\'s headers were not found: install libgdcm-dev or gdcm-devel, or set gdcm_include_dir')
endif

gdcm_deps = [declare_dependency(compile_args: '-idirafter' + gdcm_include_dir)]
foreach name : ['gdcmMSFF', 'gdcmDSED', 'gdcmCommon']
  gdcm_deps += cpp.find_library(name)
endforeach

reader_helpers += {
  'dicom': [
    files(
      'dicom-codecs.c',
      'dicom-frames.c',
      'dicom-pixels.c',
      'dicom-scale.c',
      'dicom-tables.c',
      'dicom-tags.c',
      'dicom.c',
      'gdcm-shim.cpp',
    ),
    gdcm_deps,
  ],
  'nifti': [files('nifti.c'), [cc.find_library('nifti2'), nifti_headers]],
  'nrrd': [files('nrrd.c'), cc.find_library('teem')],
}
