public_headers = files(
  'levelbrush/device.h',
  'levelbrush/error.h',
  'levelbrush/image.h',
  'levelbrush/job.h',
  'levelbrush/levelbrush.h',
  'levelbrush/operation.h',
  'levelbrush/segmentation.h',
  'levelbrush/table.h',
)
install_headers(public_headers, subdir: 'levelbrush')
