#include "project/operation-json.h"

#include "core/json-text.h"
#include "core/json.h"

JsonObject *
lb_operation_to_json (LbOperation *operation)
{
  JsonObject *entry = json_object_new (), *values = json_object_new ();
  g_autofree GParamSpec **settings = lb_operation_list_settings (operation);
  for (GParamSpec **spec = settings; *spec != NULL; spec++)
    {
      g_auto (GValue) value = G_VALUE_INIT;
      g_object_get_property (G_OBJECT (operation), (*spec)->name, &value);
      /* A batch knows its recipe by this text, which must not change as such settings are added. */
      gboolean is_word = G_IS_PARAM_SPEC_ENUM (*spec) || G_IS_PARAM_SPEC_STRING (*spec);
      if ((is_word || ((*spec)->flags & LB_PARAM_SET_BY_CALLER))
          && g_param_value_defaults (*spec, &value))
        continue;

      JsonNode *node = json_node_new (JSON_NODE_VALUE);
      if (G_IS_PARAM_SPEC_ENUM (*spec))
        json_node_set_string (node, g_enum_get_value (G_PARAM_SPEC_ENUM (*spec)->enum_class,
                                                      g_value_get_enum (&value))
                                        ->value_nick);
      else if (G_IS_PARAM_SPEC_STRING (*spec))
        json_node_set_string (node, g_value_get_string (&value) ? g_value_get_string (&value) : "");
      else
        json_node_set_value (node, &value);
      json_object_set_member (values, (*spec)->name, node);
    }
  json_object_set_string_member (entry, "name", lb_operation_get_name (operation));
  json_object_set_object_member (entry, "settings", values);
  return entry;
}

LbOperation *
lb_operation_from_json (JsonObject *entry, GError **error)
{
  const char *name = lb_json_get_string (entry, "name");
  JsonObject *values = lb_json_get_object (entry, "settings");
  if (name == NULL || json_object_get_size (entry) != (values ? 2 : 1))
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("A filter or a model is written like this: %s"),
               "{\"name\": \"gaussian\", \"settings\": {\"sigma\": 2}}");
      return NULL;
    }

  g_autoptr (LbOperation) operation = lb_operation_new (name, error);
  g_autoptr (GList) keys = values ? json_object_get_members (values) : NULL;
  for (GList *key = keys; operation != NULL && key != NULL; key = key->next)
    {
      g_autofree char *text = lb_json_to_text (json_object_get_member (values, key->data), FALSE);
      GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (operation), key->data);
      const char *word = G_IS_PARAM_SPEC_ENUM (spec) || G_IS_PARAM_SPEC_STRING (spec)
                             ? lb_json_get_string (values, key->data)
                             : NULL;
      if (!lb_operation_set (operation, key->data, word ? word : text, error))
        return NULL;
    }
  return g_steal_pointer (&operation);
}
