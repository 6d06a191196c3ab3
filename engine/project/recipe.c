#include "core/json-text.h"
#include "core/json.h"
#include "io/atomic-file.h"
#include "project/operation-json.h"
#include "project/recipe-format.h"

const char *const lb_seed_method_names[] = { "threshold", "colors", "files", "find", NULL };
const char *const lb_polarity_names[] = { "auto", "bright", "dark", NULL };

LbRecipe *
lb_recipe_new (void)
{
  LbRecipe *self = g_new0 (LbRecipe, 1);
  self->version = LB_RECIPE_VERSION;
  self->channel = LB_ALL_CHANNELS;
  self->likeness = LB_DEFAULT_LIKENESS;
  self->filters = g_ptr_array_new_with_free_func (g_object_unref);
  self->exports = g_strdupv ((char *[]){ ".tif", NULL });
  return self;
}

void
lb_recipe_free (LbRecipe *self)
{
  g_free (self->unit);
  g_ptr_array_unref (self->filters);
  g_clear_object (&self->classify);
  g_free (self->seeds);
  g_free (self->init);
  g_clear_pointer (&self->finder, lb_finder_unref);
  g_clear_object (&self->model);
  g_strfreev (self->exports);
  g_free (self->folder);
  g_free (self);
}

LbNetworkUse
lb_recipe_get_network_use (const LbRecipe *self)
{
  return self->version > 1 ? LB_NETWORK_AUTO : LB_NETWORK_OFF;
}

static void
describe_colors (LbOperation *classify, JsonObject *seeding)
{
  int tolerance;
  g_autoptr (LbImage) colors = NULL;
  g_object_get (classify, "colors", &colors, "tolerance", &tolerance, NULL);

  JsonArray *list = json_array_new ();
  for (gsize i = 0; colors != NULL && i < lb_extent_count (colors->info.extent); i++)
    {
      const guint8 *rgb = (const guint8 *) colors->data + 3 * i;
      g_autofree char *text = g_strdup_printf ("#%02x%02x%02x", rgb[0], rgb[1], rgb[2]);
      json_array_add_string_element (list, text);
    }
  json_object_set_int_member (seeding, "tolerance", tolerance);
  json_object_set_array_member (seeding, "colors", list);
}

static JsonObject *
describe_seeding (const LbRecipe *self)
{
  JsonObject *seeding = json_object_new ();
  json_object_set_string_member (seeding, "method", lb_seed_method_names[self->method]);
  if (self->method == LB_SEED_FILES)
    {
      if (self->seeds != NULL)
        json_object_set_string_member (seeding, "seeds", self->seeds);
      if (self->init != NULL)
        json_object_set_string_member (seeding, "init", self->init);
      json_object_set_boolean_member (seeding, "split", self->split);
      return seeding;
    }

  LbBox box = self->left_out;
  if (!lb_box_is_empty (box))
    lb_json_set_numbers (seeding, "leave_out", (double[]){ box.x, box.y, box.width, box.height },
                         4);
  if (self->method == LB_SEED_FIND)
    {
      json_object_set_double_member (seeding, "likeness", self->likeness);
      if (self->finder != NULL)
        json_object_set_object_member (seeding, "examples", lb_finder_to_json (self->finder));
      return seeding;
    }

  const LbThreshold *threshold = &self->threshold;
  json_object_set_boolean_member (seeding, "split", !threshold->keep_whole);
  if (threshold->min_pixels > 0)
    json_object_set_int_member (seeding, "min_pixels", (gint64) threshold->min_pixels);
  if (self->method == LB_SEED_COLORS)
    {
      describe_colors (self->classify, seeding);
      return seeding;
    }

  json_object_set_string_member (seeding, "objects", lb_polarity_names[threshold->polarity]);
  if (threshold->has_level)
    json_object_set_double_member (seeding, "level", threshold->level);
  return seeding;
}

char *
lb_recipe_to_json (const LbRecipe *self)
{
  JsonObject *root = json_object_new ();
  json_object_set_string_member (root, "format", LB_RECIPE_FORMAT);
  json_object_set_int_member (root, "version", self->version);
  if (self->channel >= 0)
    json_object_set_int_member (root, "channel", self->channel + 1);
  if (self->spacing[0] > 0)
    lb_json_set_numbers (root, "spacing", self->spacing, self->spacing[2] > 0 ? 3 : 2);
  if (self->unit != NULL)
    json_object_set_string_member (root, "unit", self->unit);

  JsonArray *filters = json_array_new (), *exports = json_array_new ();
  for (guint i = 0; i < self->filters->len; i++)
    json_array_add_object_element (filters, lb_operation_to_json (self->filters->pdata[i]));
  for (char **ending = self->exports; *ending != NULL; ending++)
    json_array_add_string_element (exports, *ending);

  json_object_set_array_member (root, "filters", filters);
  json_object_set_object_member (root, "seeding", describe_seeding (self));
  json_object_set_object_member (root, "model",
                                 self->model ? lb_operation_to_json (self->model) : NULL);
  json_object_set_array_member (root, "exports", exports);

  g_autoptr (JsonNode) node = json_node_new (JSON_NODE_OBJECT);
  json_node_take_object (node, root);
  g_autofree char *text = lb_json_to_text (node, TRUE);
  return g_strconcat (text, "\n", NULL);
}

gboolean
lb_recipe_save (const LbRecipe *self, const char *path, GError **error)
{
  g_autofree char *text = lb_recipe_to_json (self);
  return lb_write_atomically (path, text, strlen (text), error);
}
