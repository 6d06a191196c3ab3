cpp = meson.get_compiler('cpp')

gdcm_deps = [declare_dependency(compile_args: '-idirafter' + get_option('gdcm_include_dir'))]
foreach name : ['gdcmMSFF', 'gdcmDSED', 'gdcmCommon']
  gdcm_deps += cpp.find_library(name)
endforeach

reader_helpers = {
  'desktop': [files('desktop.c'), dependency('gdk-pixbuf-2.0')],
  'dicom': [
    files('dicom-codecs.c', 'dicom-pixels.c', 'dicom-tables.c', 'dicom.c', 'gdcm-shim.cpp'),
    gdcm_deps,
  ],
  'nifti': [files('nifti.c'), [cc.find_library('nifti2'), nifti_headers]],
  'nrrd': [files('nrrd.c'), cc.find_library('teem')],
}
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
