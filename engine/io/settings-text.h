/* The lines of "key=value" or "key value" that instruments and programs leave in and beside images.
 * Keys and numbers are ASCII in every encoding, so the text stays as its bytes are. */
#pragma once

#include "io/source.h"

/* @count bytes without their NULs, which makes ASCII of UTF-16 too. NULL where they cannot be read.
 */
char *lb_settings_read (const LbSource *source, guint64 offset, guint64 count);

/* The value on the first line that starts with @key, or NULL. @text may be NULL. */
char *lb_setting (const char *text, const char *key);
/* 0 where there is none, or it is not finite. */
double lb_setting_number (const char *text, const char *key);
/* The same for a value such as "5.8 nm", in metres. */
double lb_setting_length (const char *text, const char *key);

/* The length of "ms", "min" and the like; 0 for an unknown unit. */
double lb_unit_in_seconds (const char *spelling);
