/* The wording of failures with files, in one place. All return FALSE. */
#pragma once

#include "core/common.h"

/* The system's own words for an errno value. */
gboolean lb_fail_errno (GError **error, int code);
gboolean lb_fail_truncated (GError **error);
/* @detail, which may be NULL, is a library's untranslated message. */
gboolean lb_fail_damaged (GError **error, const char *format_name, const char *detail);
gboolean lb_fail_unsupported (GError **error, const char *format_name, const char *detail);
/* One of these two, by what the library says: a sound file must not be called damaged. */
gboolean lb_fail_as_told (GError **error, const char *format_name, const char *detail);

/* These put the file's name before the cause that @error already holds. */
gboolean lb_blame_reading (GError **error, const char *path);
gboolean lb_blame_writing (GError **error, const char *path);
