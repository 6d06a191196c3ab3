#include "core/json.h"

#define MAX_NESTING 32

/* The parser recurses, so deep nesting would overflow its stack. It also takes comments and single
 * quotes, which could hide brackets from this count; they are not JSON, and are refused. */
static gboolean
is_shallow (const char *text, gsize size)
{
  int depth = 0;
  gboolean in_string = FALSE;
  for (gsize i = 0; i < size && depth <= MAX_NESTING; i++)
    if (text[i] == '"')
      in_string = !in_string;
    else if (in_string)
      i += text[i] == '\\';
    else if (text[i] == '[' || text[i] == '{')
      depth++;
    else if (text[i] == ']' || text[i] == '}')
      depth--;
    else if (text[i] == '\'' || text[i] == '/' || text[i] == '#')
      return FALSE;
  return depth <= MAX_NESTING;
}

static void
note_line (JsonParser *parser, gpointer error, int *line)
{
  *line = (int) json_parser_get_current_line (parser);
}

JsonObject *
lb_json_parse (GBytes *text, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (text, &size);
  g_autoptr (JsonParser) parser = json_parser_new ();
  int line = 0;
  g_signal_connect (parser, "error", G_CALLBACK (note_line), &line);
  if (size > 0 && is_shallow (data, size)
      && json_parser_load_from_data (parser, data, (gssize) size, NULL))
    {
      JsonNode *root = json_parser_get_root (parser);
      if (root != NULL && JSON_NODE_HOLDS_OBJECT (root))
        return json_node_dup_object (root);
    }
  if (line > 0)
    lb_fail (error, LB_ERROR_FORMAT, _ ("It is not valid JSON (line %d)"), line);
  else
    lb_fail (error, LB_ERROR_FORMAT, _ ("It is not valid JSON"));
  return NULL;
}

static JsonNode *
get_member (JsonObject *object, const char *key, GType type)
{
  JsonNode *node = object ? json_object_get_member (object, key) : NULL;
  return node != NULL && json_node_get_value_type (node) == type ? node : NULL;
}

JsonObject *
lb_json_get_object (JsonObject *object, const char *key)
{
  JsonNode *node = get_member (object, key, JSON_TYPE_OBJECT);
  return node ? json_node_get_object (node) : NULL;
}

JsonArray *
lb_json_get_array (JsonObject *object, const char *key)
{
  JsonNode *node = get_member (object, key, JSON_TYPE_ARRAY);
  return node ? json_node_get_array (node) : NULL;
}

JsonObject *
lb_json_object_at (JsonArray *array, guint index)
{
  JsonNode *node = json_array_get_element (array, index);
  return JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
}

const char *
lb_json_get_string (JsonObject *object, const char *key)
{
  JsonNode *node = get_member (object, key, G_TYPE_STRING);
  const char *text = node ? json_node_get_string (node) : NULL;
  return text != NULL && g_utf8_validate (text, -1, NULL) ? text : NULL;
}

gboolean
lb_json_is_true (JsonObject *object, const char *key)
{
  JsonNode *node = get_member (object, key, G_TYPE_BOOLEAN);
  return node != NULL && json_node_get_boolean (node);
}

gint64
lb_json_get_integer (JsonObject *object, const char *key, gint64 min, gint64 max, gint64 fallback)
{
  JsonNode *node = get_member (object, key, G_TYPE_INT64);
  gint64 value = node ? json_node_get_int (node) : fallback;
  return value >= min && value <= max ? value : fallback;
}

gboolean
lb_json_get_numbers (JsonObject *object, const char *key, double *values, guint count)
{
  JsonArray *array = lb_json_get_array (object, key);
  if (array == NULL || json_array_get_length (array) != count)
    return FALSE;

  for (guint i = 0; i < count; i++)
    {
      JsonNode *node = json_array_get_element (array, i);
      GType type = json_node_get_value_type (node);
      if ((type != G_TYPE_INT64 && type != G_TYPE_DOUBLE)
          || !isfinite (json_node_get_double (node)))
        return FALSE;
    }
  for (guint i = 0; i < count; i++)
    values[i] = json_array_get_double_element (array, i);
  return TRUE;
}

void
lb_json_set_numbers (JsonObject *object, const char *key, const double *values, guint count)
{
  JsonArray *array = json_array_sized_new (count);
  for (guint i = 0; i < count; i++)
    json_array_add_double_element (array, values[i]);
  json_object_set_array_member (object, key, array);
}
