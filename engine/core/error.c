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

gboolean
lb_propagate_first_error (GError **error, GError **errors, int count)
{
  gboolean has_worked = TRUE;

  for (int i = 0; i < count; i++)
    if (errors[i] != NULL)
      {
        g_propagate_error (has_worked ? error : NULL, g_steal_pointer (&errors[i]));
        has_worked = FALSE;
      }
  return has_worked;
}
