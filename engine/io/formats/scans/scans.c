#include "io/formats/scans/scans.h"

const LbFormat *const lb_scan_formats[] = { &lb_format_dicom, &lb_format_nifti, &lb_format_nrrd,
                                            &lb_format_metaimage, NULL };

LbImage *
lb_apply_note (LbImage *image, const LbSource *source, LbNoteReader read_note)
{
  g_autoptr (LbImage) plain = image;
  if (plain == NULL)
    return NULL;
  LbImageInfo info = plain->info;
  read_note (source, &info);
  return lb_image_wrap (&info, plain->bytes);
}
