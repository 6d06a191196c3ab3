/* Between UTF-8 and what DICOM's strings can hold. */
#pragma once

#include "io/helpers/scans/dicom-tags.h"

/* @text is in the character set that @root declares. */
char *lb_dicom_decode (const LbGdcmSet *root, const char *text);
/* As much of @text as a Long String holds: 64 bytes, with no backslash or control character. */
char *lb_dicom_shorten (const char *text);
