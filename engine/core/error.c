#include "core/common.h"

G_DEFINE_QUARK (lb_error, lb_error)

gboolean
lb_fail (GError **error, LbError code, const char *format, ...)
{
  va_list arguments;
  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (LB_ERROR, code, format, arguments));
  va_end (arguments);
  return FALSE;
}
