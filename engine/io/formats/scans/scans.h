/* The formats of medical scans. */
#pragma once

#include "io/format.h"

extern const LbFormat lb_format_dicom, lb_format_nifti, lb_format_nrrd, lb_format_metaimage;

/* Ends with NULL. These are tried before all other formats. */
extern const LbFormat *const lb_scan_formats[];
