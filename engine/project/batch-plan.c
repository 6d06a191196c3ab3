/* Which images a batch has, and what their outputs are called. */
#include "io/folder.h"
#include "io/image-file.h"
#include "io/overwrite.h"
#include "project/batch-record.h"
#include "project/batch.h"

static void
free_item (gpointer data)
{
  LbBatchItem *item = data;
  g_free (item->path);
  g_free (item->series);
  g_strfreev (item->files);
  g_free (item->title);
  g_free (item->stem);
  g_clear_error (&item->error);
  g_clear_pointer (&item->table, lb_table_unref);
  g_free (item);
}

static LbBatchItem *
add_item (GPtrArray *items, const char *path, char **files)
{
  LbBatchItem *item = g_new0 (LbBatchItem, 1);
  item->path = g_strdup (path);
  item->files = g_strdupv (files ? files : (char *[]){ item->path, NULL });
  g_ptr_array_add (items, item);
  return item;
}

/* Each file of a multi-file OME-TIFF opens all of it. They are one item, known by the first. */
static void
add_file (GPtrArray *items, const char *path)
{
  g_autoptr (GPtrArray) all =
      g_regex_match_simple ("\\.ome\\.\\w+$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0)
          ? lb_list_series (path, NULL, NULL)
          : NULL;
  char **files = all != NULL && all->len == 1 ? ((LbSeries *) all->pdata[0])->files : NULL;
  add_item (items, path, files != NULL && g_strv_length (files) > 1 ? files : NULL);
}

/* The slices of a series are one image, not many. @taken collects their paths. */
static void
add_series (GPtrArray *items, const char *folder, GHashTable *taken)
{
  g_autofree char *whole = g_canonicalize_filename (folder, NULL);
  g_autoptr (GPtrArray) all = lb_list_series (folder, NULL, NULL);
  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const LbSeries *series = all->pdata[i];
      if (g_strv_length (series->files) < 2 || !lb_looks_like_dicom (series->files[0]))
        continue;
      add_item (items, whole, series->files)->series = g_strdup (series->id);
      for (char **file = series->files; *file != NULL; file++)
        g_hash_table_add (taken, g_strdup (*file));
    }
}

/* A file that is named like an image but is none is a failure to report, not one to pass over. */
static void
add_broken_images (GPtrArray *items, const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *lower = g_ascii_strdown (name, -1);
      const char *dot = strrchr (lower, '.');
      if (name[0] != '.' && dot != NULL && g_strv_contains (lb_readable_endings (), dot + 1)
          && !g_file_test (path, G_FILE_TEST_IS_DIR) && !lb_looks_like_image (path))
        add_item (items, path, NULL);
    }
}

static void
add_folder (GPtrArray *items, const char *folder)
{
  g_auto (GStrv) images = lb_folder_list_images (folder);
  g_autoptr (GHashTable) in_series = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  char **dicom = images;
  while (*dicom != NULL && !lb_looks_like_dicom (*dicom))
    dicom++;
  if (*dicom != NULL || images[0] == NULL)
    add_series (items, folder, in_series);

  for (char **path = images; *path != NULL; path++)
    if (!g_hash_table_contains (in_series, *path))
      add_file (items, *path);
  add_broken_images (items, folder);
}

static GHashTable *
list_seed_files (const LbBatch *self)
{
  GHashTable *files = lb_inputs_new ();
  const char *patterns[] = { self->recipe->seeds, self->recipe->init };
  for (guint i = 0; self->recipe->method == LB_SEED_FILES && i < self->items->len; i++)
    for (gsize p = 0; p < G_N_ELEMENTS (patterns); p++)
      {
        g_autofree char *path = lb_recipe_find_file (self->recipe, patterns[p],
                                                     ((LbBatchItem *) self->items->pdata[i])->path);
        lb_inputs_add (files, path);
      }
  return files;
}

/* By content, so that a picture which has taken an output's name is an input like any other. */
static gboolean
is_earlier_output (const LbBatch *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *digests = lb_batch_read_note (self->folder, path);
  return digests != NULL && lb_same_file (folder, self->folder) && lb_file_is_among (path, digests);
}

/* A pattern such as *.png takes in seed files and earlier outputs too, and may name an image twice.
 */
static void
drop_false_inputs (LbBatch *self)
{
  g_autoptr (GHashTable) seed_files = list_seed_files (self);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < self->items->len;)
    {
      const char *file = ((LbBatchItem *) self->items->pdata[i])->files[0];

      if (lb_inputs_contain (seed_files, file) || is_earlier_output (self, file)
          || !g_hash_table_add (seen, g_canonicalize_filename (file, NULL)))
        g_ptr_array_remove_index (self->items, i);
      else
        i++;
    }
}

/* The last @count parts of the path, or all that it has. */
static char *
end_of_path (const char *path, int count)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  const char *start = whole + strlen (whole);
  while (start > whole && count > 0)
    count -= *--start == G_DIR_SEPARATOR;
  return g_strdup (start + 1);
}

static char *
make_title (const LbBatchItem *item, int attempt)
{
  if (item->series == NULL || attempt == 0)
    return end_of_path (item->path, attempt + 1);

  g_autofree char *end = end_of_path (item->path, attempt);
  return g_strdup_printf ("%s-%.8s", end, item->series);
}

/* Only images whose titles differ in the ending alone need to keep that. */
static char *
make_stem (const LbBatchItem *item, int attempt)
{
  g_autofree char *flat = g_strdelimit (g_strdup (item->title), G_DIR_SEPARATOR_S, '-');
  return attempt == 0 && item->series == NULL ? lb_path_stem (flat)
                                              : g_strdelimit (g_steal_pointer (&flat), ".", '-');
}

/* Names that differ only in case are one file on some disks. */
static gboolean
count_name (GHashTable *counts, const char *name, int change)
{
  char *key = g_ascii_strdown (name, -1);
  int count = GPOINTER_TO_INT (g_hash_table_lookup (counts, key)) + change;
  g_hash_table_replace (counts, key, GINT_TO_POINTER (count));
  return count > 1;
}

/* Gives each item the first of @attempts names that no other item asks for, so a name does not
 * depend on the order of the inputs. Numbers settle what is left. */
static void
name_items (GPtrArray *items, gsize field, char *(*make) (const LbBatchItem *, int), int attempts,
            const char *reserved)
{
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  g_ptr_array_extend (open, items, NULL, NULL);
  count_name (counts, reserved, 1);
  for (int attempt = 0; open->len > 0; attempt++)
    {
      for (guint i = 0; i < open->len; i++)
        {
          char **name = G_STRUCT_MEMBER_P (open->pdata[i], field);
          g_autofree char *old = *name;
          *name = attempt < attempts ? make (open->pdata[i], attempt)
                                     : g_strdup_printf ("%s-%u", old, i + 1);
          if (old != NULL)
            count_name (counts, old, -1);
          count_name (counts, *name, 1);
        }
      for (guint i = open->len; i-- > 0;)
        if (!count_name (counts, G_STRUCT_MEMBER (char *, open->pdata[i], field), 0))
          g_ptr_array_remove_index (open, i);
    }
}

LbBatch *
lb_batch_new (const LbRecipe *recipe, const char *const *inputs, const char *folder, GError **error)
{
  g_autoptr (LbBatch) self = g_new (LbBatch, 1);
  *self = (LbBatch){ recipe, g_strdup (folder), g_ptr_array_new_with_free_func (free_item),
                     LB_ALL_TIME_POINTS, .n_parts = 1 };
  for (; *inputs != NULL; inputs++)
    if (g_file_test (*inputs, G_FILE_TEST_IS_DIR) && !lb_looks_like_image (*inputs))
      add_folder (self->items, *inputs);
    else
      add_file (self->items, *inputs);

  drop_false_inputs (self);
  if (self->items->len == 0)
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("There are no images among the inputs"));
      return NULL;
    }

  g_autofree char *table = lb_path_stem (LB_BATCH_TABLE);
  name_items (self->items, offsetof (LbBatchItem, title), make_title, 16, "");
  name_items (self->items, offsetof (LbBatchItem, stem), make_stem, 2, table);
  return g_steal_pointer (&self);
}

void
lb_batch_free (LbBatch *self)
{
  g_free (self->network);
  g_free (self->folder);
  g_ptr_array_unref (self->items);
  g_free (self);
}

GStrv
lb_batch_item_outputs (const LbBatch *self, const LbBatchItem *item)
{
  g_autofree char *base = g_build_filename (self->folder, item->stem, NULL);
  GStrv outputs = g_new0 (char *, g_strv_length (self->recipe->exports) + 1);
  for (int i = 0; self->recipe->exports[i] != NULL; i++)
    outputs[i] = g_strconcat (base, self->recipe->exports[i], NULL);
  return outputs;
}

gboolean
lb_batch_check_outputs (const LbBatch *self, GError **error)
{
  g_autoptr (GHashTable) inputs = list_seed_files (self);
  for (guint i = 0; i < self->items->len; i++)
    for (char **file = ((LbBatchItem *) self->items->pdata[i])->files; *file != NULL; file++)
      lb_inputs_add (inputs, *file);

  /* Whether the other files may go is asked image by image, so that one stops no other. */
  LbConsent consent = { .is_named = TRUE, self->is_forced, inputs };
  for (guint i = 0; i < self->items->len; i++)
    {
      g_auto (GStrv) outputs = lb_batch_item_outputs (self, self->items->pdata[i]);
      for (char **path = outputs; *path != NULL; path++)
        if (!lb_consent_check (&consent, *path, error))
          return FALSE;
    }
  return TRUE;
}
