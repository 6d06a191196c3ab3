cpp = meson.get_compiler('cpp')

gdcm_deps = [declare_dependency(compile_args: '-idirafter' + get_option('gdcm_include_dir'))]
foreach name : ['gdcmMSFF', 'gdcmDSED', 'gdcmCommon']
  gdcm_deps += cpp.find_library(name)
endforeach

reader_helpers += {
  'dicom': [
    files('dicom-codecs.c', 'dicom-pixels.c', 'dicom-tables.c', 'dicom.c', 'gdcm-shim.cpp'),
    gdcm_deps,
  ],
  'nifti': [files('nifti.c'), [cc.find_library('nifti2'), nifti_headers]],
  'nrrd': [files('nrrd.c'), cc.find_library('teem')],
}
