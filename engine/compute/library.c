#include "compute/library.h"

#include <gmodule.h>

gboolean
lb_library_open (const char *file, const LbSymbol *symbols, gsize count, gpointer table)
{
  GModule *module = g_module_open (file, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (module == NULL)
    return FALSE;

  /* Drivers start threads and leave exit handlers, so none is ever unloaded. */
  g_module_make_resident (module);
  for (gsize i = 0; i < count; i++)
    if (!g_module_symbol (module, symbols[i].name, G_STRUCT_MEMBER_P (table, symbols[i].offset)))
      return FALSE;
  return TRUE;
}

gboolean
lb_fail_library (GError **error, const char *name)
{
  return lb_fail (error, LB_ERROR_NO_DEVICE, _ ("The library %s is not installed"), name);
}
