/* People write recipes by hand, so a member that is misspelt or of the wrong kind is an error: to
 * pass over it would spoil a whole batch in silence. */
#include "core/json-text.h"
#include "core/json.h"
#include "io/calibration.h"
#include "io/color-csv.h"
#include "project/operation-json.h"
#include "project/outputs.h"
#include "project/recipe-format.h"

#define MAX_FILE_SIZE (64 << 20)
#define MAX_COORDINATE (1 << 29)

typedef enum
{
  TEXT = 1 << 0,
  NUMBER = 1 << 1,
  SWITCH = 1 << 2,
  LIST = 1 << 3,
  OBJECT = 1 << 4,
  NOTHING = 1 << 5,
} Kind;

typedef struct
{
  const char *key;
  Kind kinds;
} Member;

static const Member root_members[] = {
  { "format", TEXT },    { "version", NUMBER },
  { "channel", NUMBER }, { "spacing", LIST | NUMBER },
  { "unit", TEXT },      { "filters", LIST },
  { "seeding", OBJECT }, { "model", OBJECT | NOTHING },
  { "exports", LIST },   { NULL },
};

static const Member seeding_members[][7] = {
  [LB_SEED_THRESHOLD] = { { "method", TEXT },
                          { "split", SWITCH },
                          { "min_pixels", NUMBER },
                          { "objects", TEXT },
                          { "level", NUMBER },
                          { "leave_out", LIST } },
  [LB_SEED_COLORS] = { { "method", TEXT },
                       { "split", SWITCH },
                       { "min_pixels", NUMBER },
                       { "colors", TEXT | LIST },
                       { "tolerance", NUMBER },
                       { "leave_out", LIST } },
  [LB_SEED_FILES] = { { "method", TEXT },
                      { "split", SWITCH },
                      { "seeds", TEXT },
                      { "init", TEXT } },
  [LB_SEED_FIND] = { { "method", TEXT },
                     { "likeness", NUMBER },
                     { "examples", OBJECT },
                     { "leave_out", LIST } },
};

static Kind
find_kind (JsonNode *node)
{
  GType type = json_node_get_value_type (node);
  return type == G_TYPE_STRING                           ? TEXT
         : type == G_TYPE_INT64 || type == G_TYPE_DOUBLE ? NUMBER
         : type == G_TYPE_BOOLEAN                        ? SWITCH
         : JSON_NODE_HOLDS_ARRAY (node)                  ? LIST
         : JSON_NODE_HOLDS_OBJECT (node)                 ? OBJECT
                                                         : NOTHING;
}

static gboolean
refuse (JsonObject *object, const char *key, GError **error)
{
  g_autofree char *text = lb_json_to_text (json_object_get_member (object, key), FALSE);
  g_autofree char *start = g_utf8_make_valid (text, (gssize) MIN (strlen (text), 60));
  return lb_fail (error, LB_ERROR_FORMAT, _ ("“%s” cannot be %s"), key, start);
}

static gboolean
refuse_word (const char *word, const char *const *choices, GError **error)
{
  g_autofree char *list = g_strjoinv (", ", (char **) choices);
  return lb_fail (error, LB_ERROR_FORMAT, _ ("“%s” is not one of these: %s"), word, list);
}

static gboolean
check_members (JsonObject *object, const Member *members, GError **error)
{
  const char *known[G_N_ELEMENTS (root_members)] = { NULL };
  for (int i = 0; members[i].key != NULL; i++)
    {
      JsonNode *node = json_object_get_member (object, members[i].key);
      if (node != NULL && !(find_kind (node) & members[i].kinds))
        return refuse (object, members[i].key, error);
      known[i] = members[i].key;
    }

  g_autoptr (GList) keys = json_object_get_members (object);
  for (GList *key = keys; key != NULL; key = key->next)
    if (!g_strv_contains (known, key->data))
      return refuse_word (key->data, known, error);
  return TRUE;
}

/* This and the next leave their result alone where the member is missing. */
static gboolean
read_choice (JsonObject *object, const char *key, const char *const *choices, int *index,
             GError **error)
{
  const char *word = lb_json_get_string (object, key);
  for (int i = 0; word != NULL && choices[i] != NULL; i++)
    if (g_str_equal (word, choices[i]))
      {
        *index = i;
        return TRUE;
      }
  return word == NULL || refuse_word (word, choices, error);
}

static gboolean
read_whole (JsonObject *object, const char *key, int min, int max, int *value, GError **error)
{
  double number = json_object_get_double_member_with_default (object, key, *value);
  if (json_object_has_member (object, key)
      && !(number >= min && number <= max && number == floor (number)))
    return lb_fail (error, LB_ERROR_FORMAT, _ ("“%s” must be a whole number from %d to %d"), key,
                    min, max);
  *value = (int) number;
  return TRUE;
}

static gboolean
read_version (LbRecipe *self, JsonObject *root, GError **error)
{
  JsonNode *node = json_object_get_member (root, "version");
  double version = node && find_kind (node) == NUMBER ? json_node_get_double (node) : 0;
  const char *format = lb_json_get_string (root, "format");
  if (version < 1 || version > G_MAXINT || version != floor (version)
      || (format != NULL && !g_str_equal (format, LB_RECIPE_FORMAT)))
    return lb_fail (error, LB_ERROR_FORMAT, _ ("It is not a recipe, or its “version” is missing"));
  if (version > LB_RECIPE_VERSION)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("It is a recipe of version %d, and this Levelbrush reads up to version %d"),
                    (int) version, LB_RECIPE_VERSION);
  self->version = (int) version;
  return TRUE;
}

static gboolean
read_calibration (LbRecipe *self, JsonObject *root, GError **error)
{
  double *spacing = self->spacing;
  if (json_object_has_member (root, "spacing"))
    {
      JsonNode *node = json_object_get_member (root, "spacing");
      if (find_kind (node) == NUMBER)
        spacing[0] = spacing[1] = json_node_get_double (node);
      gboolean has_three = lb_json_get_numbers (root, "spacing", spacing, 3);
      if (!has_three && lb_json_get_numbers (root, "spacing", spacing, 1))
        spacing[1] = spacing[0];
      lb_json_get_numbers (root, "spacing", spacing, 2);
      if ((has_three && spacing[2] <= 0) || spacing[0] <= 0 || spacing[1] <= 0
          || !isfinite (spacing[0] + spacing[1] + spacing[2]))
        return refuse (root, "spacing", error);
    }

  const char *unit = lb_json_get_string (root, "unit");
  if (unit != NULL)
    {
      LbGeometry spelling = LB_GEOMETRY_INIT;
      lb_geometry_set_unit (&spelling, unit);
      self->unit = g_strdup (spelling.unit);
    }
  return TRUE;
}

static gboolean
read_filters (LbRecipe *self, JsonArray *list, GError **error)
{
  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    {
      LbOperation *filter = lb_operation_from_json (lb_json_object_at (list, i), error);
      if (filter == NULL)
        return FALSE;
      g_ptr_array_add (self->filters, filter);

      /* These two give a number and a mask, not a picture. */
      const char *name = lb_operation_get_name (filter);
      if (LB_IS_MODEL (filter) || g_str_equal (name, "noise") || g_str_equal (name, "classify"))
        return lb_fail (error, LB_ERROR_FORMAT, _ ("“%s” is not a filter"), name);
    }
  return TRUE;
}

static gboolean
read_model (LbRecipe *self, JsonObject *root, GError **error)
{
  JsonObject *entry = lb_json_get_object (root, "model");
  if (self->method == LB_SEED_FIND)
    return entry == NULL
           || lb_fail (error, LB_ERROR_FORMAT,
                       _ ("The method “find” makes its own outlines, so “model” must be null"));
  if (entry == NULL && json_object_has_member (root, "model"))
    return TRUE;

  self->model = entry ? lb_operation_from_json (entry, error) : lb_operation_new ("auto", error);
  return self->model != NULL
         && (LB_IS_MODEL (self->model)
             || lb_fail (error, LB_ERROR_FORMAT, _ ("“%s” is not a model"),
                         lb_operation_get_name (self->model)));
}

static const char *
string_at (JsonArray *list, guint index)
{
  JsonNode *node = json_array_get_element (list, index);
  return find_kind (node) == TEXT ? json_node_get_string (node) : "";
}

static LbImage *
parse_colors (JsonArray *list, GError **error)
{
  LbImageInfo info =
      lb_image_info ((LbExtent){ (int) json_array_get_length (list), 1, 1 }, 3, LB_SAMPLE_UINT8);
  gpointer samples;
  g_autoptr (LbImage) colors = lb_image_alloc (&info, &samples, error);
  for (int i = 0; colors != NULL && i < info.extent.width; i++)
    {
      const char *text = string_at (list, i);
      guint64 color;
      if (text[0] != '#' || strlen (text) != 7
          || !g_ascii_string_to_unsigned (text + 1, 16, 0, 0xffffff, &color, NULL))
        {
          lb_fail (error, LB_ERROR_FORMAT, _ ("Color %d is not written like “#ff8000”"), i + 1);
          return NULL;
        }
      memcpy ((guint8 *) samples + 3 * i,
              (guint8[]){ LB_COLOR_RED (color), LB_COLOR_GREEN (color), LB_COLOR_BLUE (color) }, 3);
    }
  return g_steal_pointer (&colors);
}

static gboolean
read_colors (LbRecipe *self, JsonObject *seeding, GError **error)
{
  const char *file = lb_json_get_string (seeding, "colors");
  JsonArray *list = lb_json_get_array (seeding, "colors");
  if (file == NULL && (list == NULL || json_array_get_length (list) == 0))
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("Seeding by colors needs “colors”: a CSV file, or a list"));

  g_autofree char *path = file ? g_canonicalize_filename (file, self->folder) : NULL;
  g_autoptr (LbImage) colors = file ? lb_colors_load (path, error) : parse_colors (list, error);
  int tolerance = 0;
  if (colors == NULL || !read_whole (seeding, "tolerance", 0, 255, &tolerance, error)
      || (self->classify = lb_operation_new ("classify", error)) == NULL)
    return FALSE;
  g_object_set (self->classify, "colors", colors, "tolerance", tolerance, NULL);
  return TRUE;
}

static gboolean
read_left_out (LbRecipe *self, JsonObject *seeding, GError **error)
{
  double box[4];
  if (!json_object_has_member (seeding, "leave_out"))
    return TRUE;
  if (!lb_json_get_numbers (seeding, "leave_out", box, 4))
    return refuse (seeding, "leave_out", error);
  for (int i = 0; i < 4; i++)
    if (!(box[i] >= (i < 2 ? 0 : 1) && box[i] <= MAX_COORDINATE && box[i] == floor (box[i])))
      return refuse (seeding, "leave_out", error);
  self->left_out = (LbBox){ (int) box[0], (int) box[1], 0, (int) box[2], (int) box[3], 1 };
  return TRUE;
}

static gboolean
read_examples (LbRecipe *self, JsonObject *seeding, GError **error)
{
  JsonObject *examples = lb_json_get_object (seeding, "examples");
  self->likeness = json_object_get_double_member_with_default (seeding, "likeness", self->likeness);
  if (!(self->likeness >= 0 && self->likeness <= 1))
    return refuse (seeding, "likeness", error);
  return examples == NULL || (self->finder = lb_finder_from_json (examples, error)) != NULL;
}

static gboolean
read_seeding (LbRecipe *self, JsonObject *seeding, GError **error)
{
  self->method = self->version > 1 ? LB_SEED_FIND : LB_SEED_THRESHOLD;
  int method = self->method, polarity = LB_POLARITY_AUTO, min_pixels = 0;
  if (seeding == NULL)
    return TRUE;
  if (!read_choice (seeding, "method", lb_seed_method_names, &method, error)
      || !check_members (seeding, seeding_members[method], error)
      || !read_choice (seeding, "objects", lb_polarity_names, &polarity, error)
      || !read_whole (seeding, "min_pixels", 0, G_MAXINT, &min_pixels, error)
      || !read_left_out (self, seeding, error) || !read_examples (self, seeding, error))
    return FALSE;
  if (self->version == 1 && (method == LB_SEED_FIND || !lb_box_is_empty (self->left_out)))
    return lb_fail (error, LB_ERROR_FORMAT, _ ("“find” and “leave_out” need \"version\": 2"));

  self->method = method;
  self->threshold = (LbThreshold){
    .polarity = polarity,
    .has_level = json_object_has_member (seeding, "level"),
    .level = json_object_get_double_member_with_default (seeding, "level", 0),
    .min_pixels = min_pixels,
    .keep_whole = !json_object_get_boolean_member_with_default (seeding, "split", TRUE),
  };
  self->seeds = g_strdup (lb_json_get_string (seeding, "seeds"));
  self->init = g_strdup (lb_json_get_string (seeding, "init"));
  self->split = lb_json_is_true (seeding, "split");

  if (!isfinite (self->threshold.level))
    return refuse (seeding, "level", error);
  if (method == LB_SEED_FILES && self->seeds == NULL && self->init == NULL)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("Seeding by files needs “seeds”, “init” or both"));
  return method != LB_SEED_COLORS || read_colors (self, seeding, error);
}

static gboolean
read_exports (LbRecipe *self, JsonArray *list, GError **error)
{
  if (list == NULL)
    return TRUE;

  g_strfreev (self->exports);
  self->exports = g_new0 (char *, json_array_get_length (list) + 1);
  for (guint i = 0, count = 0; i < json_array_get_length (list); i++)
    {
      const char *text = string_at (list, i);
      g_autofree char *ending = g_strconcat (strchr ("._-", text[0]) ? "" : ".", text, NULL);
      if (strchr (ending, G_DIR_SEPARATOR) != NULL)
        return lb_fail (error, LB_ERROR_FORMAT, _ ("The ending “%s” cannot name a folder"), text);
      if (!lb_check_output_ending (ending, error))
        return FALSE;
      if (!g_strv_contains ((const char *const *) self->exports, ending))
        self->exports[count++] = g_steal_pointer (&ending);
    }
  return TRUE;
}

static gboolean
read_members (LbRecipe *self, JsonObject *root, GError **error)
{
  int channel = 0;
  if (!read_version (self, root, error) || !check_members (root, root_members, error)
      || !read_whole (root, "channel", 1, LB_MAX_CHANNELS, &channel, error))
    return FALSE;

  self->channel = channel - 1;
  return read_calibration (self, root, error)
         && read_filters (self, lb_json_get_array (root, "filters"), error)
         && read_seeding (self, lb_json_get_object (root, "seeding"), error)
         && read_model (self, root, error)
         && read_exports (self, lb_json_get_array (root, "exports"), error);
}

static JsonObject *
read_json (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  if (stream == NULL)
    return NULL;

  /* The limit is for an image that was named in the recipe's place. */
  g_autoptr (GString) text = g_string_new (NULL);
  char block[16384];
  for (gssize size = 1; size > 0 && text->len < MAX_FILE_SIZE;
       g_string_append_len (text, block, size))
    if ((size = g_input_stream_read (G_INPUT_STREAM (stream), block, sizeof block, NULL, error))
        < 0)
      return NULL;

  gsize mark = g_str_has_prefix (text->str, "\xef\xbb\xbf") ? 3 : 0;
  g_autoptr (GBytes) bytes = g_bytes_new_static (text->str + mark, text->len - mark);
  return lb_json_parse (bytes, error);
}

LbRecipe *
lb_recipe_load (const char *path, GError **error)
{
  g_autoptr (LbRecipe) self = lb_recipe_new ();
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  self->folder = g_path_get_dirname (absolute);

  g_autoptr (JsonObject) root = read_json (path, error);
  if (root != NULL && read_members (self, root, error))
    return g_steal_pointer (&self);

  g_autofree char *name = g_filename_display_name (path);
  g_prefix_error (error, _ ("Could not use the recipe “%s”: "), name);
  return NULL;
}
