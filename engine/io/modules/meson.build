cpp = meson.get_compiler('cpp')

gdcm_deps = [declare_dependency(compile_args: '-idirafter' + get_option('gdcm_include_dir'))]
foreach name : ['gdcmMSFF', 'gdcmDSED', 'gdcmCommon']
  gdcm_deps += cpp.find_library(name)
endforeach

reader_modules = {
  'desktop': [files('desktop.c'), dependency('gdk-pixbuf-2.0')],
  'dicom': [
    files('dicom-codecs.c', 'dicom-pixels.c', 'dicom-tables.c', 'dicom.c', 'gdcm-shim.cpp'),
    gdcm_deps,
  ],
  'nifti': [files('nifti.c'), [cc.find_library('nifti2'), nifti_headers]],
  'nrrd': [files('nrrd.c'), cc.find_library('teem')],
}
module_frame = files('module.c')

foreach name, module : reader_modules
  executable('levelbrush-read-' + name, 'main.c', module_frame, module[0],
    include_directories: engine_includes,
    link_with: engine,
    dependencies: [base_deps, dependency('zlib'), module[1]],
    install: true,
    install_dir: module_dir,
  )
endforeach
