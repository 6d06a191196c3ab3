engine_sources += files(
  'dicom-assembly.c',
  'dicom-file.c',
  'dicom-folder.c',
  'dicom-former.c',
  'dicom-series.c',
  'dicom-stack.c',
  'dicom.c',
  'metaimage-header.c',
  'metaimage.c',
  'nifti.c',
  'nrrd.c',
  'scans.c',
)

# None of NIfTI, Teem and GDCM has a pkg-config file.
nifti_headers = declare_dependency(compile_args: '-idirafter' + get_option('nifti_include_dir'))
engine_deps += nifti_headers
