#include "io/formats/scans/scans.h"

const LbFormat *const lb_scan_formats[] = { &lb_format_dicom, &lb_format_nifti, &lb_format_nrrd,
                                            &lb_format_metaimage, NULL };
