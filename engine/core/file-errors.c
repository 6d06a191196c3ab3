#include "core/file-errors.h"

gboolean
lb_fail_errno (GError **error, int code)
{
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return FALSE;
}

gboolean
lb_fail_truncated (GError **error)
{
  return lb_fail (error, LB_ERROR_FORMAT,
                  _ ("The file is truncated: it holds less than its header claims"));
}

gboolean
lb_fail_damaged (GError **error, const char *format_name, const char *detail)
{
  if (detail == NULL || *detail == '\0')
    return lb_fail (error, LB_ERROR_FORMAT, _ ("The %s file is damaged or truncated"), format_name);

  g_autofree char *text = g_utf8_make_valid (detail, -1);
  return lb_fail (error, LB_ERROR_FORMAT, _ ("The %s file is damaged or truncated (%s)"),
                  format_name, text);
}

gboolean
lb_fail_unsupported (GError **error, const char *format_name, const char *detail)
{
  g_autofree char *text = g_utf8_make_valid (detail, -1);
  return lb_fail (error, LB_ERROR_FORMAT, _ ("This kind of %s file is not supported (%s)"),
                  format_name, text);
}

gboolean
lb_fail_as_told (GError **error, const char *format_name, const char *detail)
{
  if (g_regex_match_simple ("unsupported|not (supported|implemented|configured)|precision", detail,
                            G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return lb_fail_unsupported (error, format_name, detail);
  return lb_fail_damaged (error, format_name, detail);
}

static gboolean
needs_blame (GError **error)
{
  return error != NULL && *error != NULL
         && !g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

gboolean
lb_blame_reading (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);
  if (needs_blame (error))
    /* Translators: the cause follows. */
    g_prefix_error (error, _ ("Cannot read “%s”: "), name);
  return FALSE;
}

gboolean
lb_blame_writing (GError **error, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);
  if (needs_blame (error))
    /* Translators: the cause follows. */
    g_prefix_error (error, _ ("Cannot write “%s”: "), name);
  return FALSE;
}
