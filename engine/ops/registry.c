/* Every operation, by name. */
#include "ops/operation.h"

#define OPERATION(name) GType lb_##name##_get_type (void);
#include "ops/operations.def"
#undef OPERATION

static const struct
{
  const char *name;
  GType (*get_type) (void);
} operations[] = {
#define OPERATION(name) { #name, lb_##name##_get_type },
#include "ops/operations.def"
  { NULL },
};

/**
 * lb_operation_list:
 *
 * Returns: (transfer full): the names that lb_operation_new() takes
 */
char **
lb_operation_list (void)
{
  char **names = g_new0 (char *, G_N_ELEMENTS (operations));
  for (int i = 0; operations[i].name != NULL; i++)
    names[i] = g_strdup (operations[i].name);
  return names;
}

/**
 * lb_operation_new:
 * @name: such as "auto", "drlse" or "mean"
 * @error: where to put a failure
 *
 * Returns: (transfer full): the operation, with its default parameters
 */
LbOperation *
lb_operation_new (const char *name, GError **error)
{
  g_return_val_if_fail (name != NULL, NULL);

  for (int i = 0; operations[i].name != NULL; i++)
    if (g_str_equal (operations[i].name, name))
      return g_object_new (operations[i].get_type (), NULL);

  lb_fail (error, LB_ERROR_INVALID, _ ("There is no operation “%s”"), name);
  return NULL;
}

GPtrArray *
lb_operation_new_filters (void)
{
  GPtrArray *filters = g_ptr_array_new_with_free_func (g_object_unref);
  for (int i = 0; operations[i].name != NULL; i++)
    {
      g_autoptr (LbOperation) operation = g_object_new (operations[i].get_type (), NULL);
      if (LB_OPERATION_GET_CLASS (operation)->filter_title != NULL)
        g_ptr_array_add (filters, g_steal_pointer (&operation));
    }
  return filters;
}
