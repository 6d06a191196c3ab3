/* The formats of medical scans. */
#pragma once

#include "io/format.h"

extern const LbFormat lb_format_dicom, lb_format_nifti, lb_format_nrrd, lb_format_metaimage;

/* Refines @info by the note of its exact geometry that a file of our own carries. */
typedef void (*LbNoteReader) (const LbSource *source, LbImageInfo *info);
/* Takes @image, which was read from @source or is NULL, and returns it with what its note says. */
LbImage *lb_apply_note (LbImage *image, const LbSource *source, LbNoteReader read_note);

/* Ends with NULL. These are tried before all other formats. */
extern const LbFormat *const lb_scan_formats[];
