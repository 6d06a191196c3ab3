engine_sources += files(
  'dicom-folder.c',
  'dicom-stack.c',
  'dicom.c',
  'nifti.c',
  'nrrd.c',
  'scans.c',
)

# None of NIfTI, Teem and GDCM has a pkg-config file.
nifti_headers = declare_dependency(compile_args: '-idirafter' + get_option('nifti_include_dir'))
engine_deps += nifti_headers
