/* What DICOM's strings can hold. */
#pragma once

#include <glib.h>

/* As much of @text as a Long String holds: 64 bytes, with no backslash or control character. */
char *lb_dicom_shorten (const char *text);
