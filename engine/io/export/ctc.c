#include "io/export/ctc.h"

#include "analysis/region.h"
#include "core/labels.h"
#include "core/scratch.h"
#include "io/export/writers.h"
#include "io/image-file.h"

#include <zip.h>

/* A line of res_track.txt. */
typedef struct
{
  guint16 number, parent;
  int first, last;
} Stretch;

typedef struct
{
  zip_t *archive;
  GHashTable *parents; /* from label to label */
  GHashTable *latest;  /* from a label to its Stretch */
  GPtrArray *stretches;
  LbLabel highest; /* of the numbers in use */
} Packing;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_source_t, zip_source_free)

static gboolean
fail_to_pack (GError **error)
{
  return lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory to pack the tracks"));
}

static gboolean
add_file (zip_t *archive, const char *name, gconstpointer data, gsize size, GError **error)
{
  gpointer copy = lb_try_alloc (size, 1, error);
  if (copy == NULL)
    return FALSE;
  zip_source_t *source = zip_source_buffer (archive, memcpy (copy, data, size), size, TRUE);
  zip_int64_t index = zip_file_add (archive, name, source, 0);
  if (index < 0)
    {
      zip_source_free (source);
      return fail_to_pack (error);
    }
  /* With a fixed date the same tracks give the same file. The images are compressed already. */
  zip_file_set_dostime (archive, index, 0, 1 << 5 | 1, 0);
  zip_set_file_compression (archive, index, ZIP_CM_STORE, 0);
  return TRUE;
}

/* The stretch that @label is in at time point @t. */
static Stretch *
continue_track (Packing *self, LbLabel label, int t, GError **error)
{
  gpointer key = GUINT_TO_POINTER (label);
  Stretch *before = g_hash_table_lookup (self->latest, key);
  if (before != NULL && before->last == t - 1)
    {
      before->last = t;
      return before;
    }
  LbLabel number = before ? ++self->highest : label;
  if (number > G_MAXUINT16)
    {
      lb_fail (error, LB_ERROR_TOO_LARGE,
               _ ("The tracks need numbers above 65,535, which this format lacks"));
      return NULL;
    }
  before = before ? before
                  : g_hash_table_lookup (self->latest, g_hash_table_lookup (self->parents, key));
  Stretch *stretch =
      g_memdup2 (&(Stretch){ number, before ? before->number : 0, t, t }, sizeof *stretch);
  g_ptr_array_add (self->stretches, stretch);
  g_hash_table_insert (self->latest, key, stretch);
  return stretch;
}

static gboolean
add_mask (Packing *self, const LbTileMap *labels, LbExtent extent, int t, int digits,
          GError **error)
{
  guint16 *pixels;
  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_UINT16);
  g_autoptr (LbImage) mask = lb_image_alloc (&info, (gpointer *) &pixels, error);
  if (mask == NULL)
    return FALSE;
  g_autoptr (GPtrArray) regions =
      labels ? lb_regions_try_in_box (labels, lb_box_whole (extent), error) : g_ptr_array_new ();
  if (regions == NULL)
    return FALSE;
  for (guint i = 0; i < regions->len; i++)
    {
      const LbRegion *region = regions->pdata[i];
      const Stretch *stretch = continue_track (self, region->label, t, error);
      if (stretch == NULL)
        return FALSE;
      for (guint r = 0; r < region->runs->len; r++)
        {
          LbRun run = lb_region_runs (region)[r];
          for (int x = run.x; x < run.x + run.length; x++)
            pixels[((gsize) run.z * extent.height + run.y) * extent.width + x] = stretch->number;
        }
    }
  g_autoptr (GBytes) file = lb_encode_image (mask, LB_CONTENT_LABELS, ".tif", error);
  g_autofree char *name = g_strdup_printf ("mask%0*d.tif", digits, t);
  return file
         && add_file (self->archive, name, g_bytes_get_data (file, NULL), g_bytes_get_size (file),
                      error);
}

/* The layout has no parent that outlives her child's birth, so such a one is left out. */
static gboolean
add_table (Packing *self, GError **error)
{
  g_autofree int *ends = g_new0 (int, G_MAXUINT16 + 1);
  g_autoptr (GString) text = g_string_new (NULL);
  for (guint i = 0; i < self->stretches->len; i++)
    {
      const Stretch *stretch = self->stretches->pdata[i];
      ends[stretch->number] = stretch->last;
      g_string_append_printf (text, "%u %d %d %u\n", stretch->number, stretch->first, stretch->last,
                              ends[stretch->parent] < stretch->first ? stretch->parent : 0);
    }
  return add_file (self->archive, "res_track.txt", text->str, text->len, error);
}

static GBytes *
read_back (zip_source_t *memory, GError **error)
{
  zip_stat_t facts;
  if (zip_source_stat (memory, &facts) < 0 || zip_source_open (memory) < 0)
    {
      fail_to_pack (error);
      return NULL;
    }
  g_autofree gpointer data = lb_try_alloc (facts.size, 1, error);
  gboolean ok = data != NULL
                && (zip_source_read (memory, data, facts.size) == (zip_int64_t) facts.size
                    || fail_to_pack (error));
  zip_source_close (memory);
  return ok ? g_bytes_new_take (g_steal_pointer (&data), facts.size) : NULL;
}

GBytes *
lb_encode_ctc (LbTileMap *const *labels, int n_time_points, const GArray *tracks, LbJob *job,
               GError **error)
{
  g_autoptr (zip_source_t) memory = zip_source_buffer_create (NULL, 0, FALSE, NULL);
  g_autoptr (zip_t) archive = zip_open_from_source (memory, ZIP_TRUNCATE, NULL);
  if (archive == NULL)
    {
      fail_to_pack (error);
      return NULL;
    }
  zip_source_keep (memory);

  g_autoptr (GHashTable) parents = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) latest = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) stretches = g_ptr_array_new_with_free_func (g_free);
  Packing self = { archive, parents, latest, stretches };
  for (guint i = 0; tracks != NULL && i < tracks->len; i++)
    {
      LbTrack track = g_array_index (tracks, LbTrack, i);
      g_hash_table_insert (parents, GUINT_TO_POINTER (track.label),
                           GUINT_TO_POINTER (track.parent));
    }
  for (int t = 0; t < n_time_points; t++)
    {
      LbLabel highest = labels[t] ? lb_labels_max (labels[t]) : 0;
      self.highest = MAX (self.highest, highest);
      lb_scratch_trim ();
    }

  /* Readers sort the names, so all have as many digits. */
  int digits = MAX ((int) log10 (n_time_points) + 1, 3);
  LbExtent extent = lb_film_extent (labels, n_time_points);
  for (int t = 0; t < n_time_points; t++)
    if (!lb_job_check (job, error) || !add_mask (&self, labels[t], extent, t, digits, error))
      return NULL;
  if (!add_table (&self, error) || (zip_close (archive) < 0 && !fail_to_pack (error)))
    return NULL;
  archive = NULL;
  return read_back (memory, error);
}

gboolean
lb_write_ctc (const LbWriting *writing, GString *out, GError **error)
{
  const LbExport *export = writing->source;
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (LbTrack));
  for (guint i = 0; export->objects != NULL && i < export->objects->len; i++)
    {
      LbLabel label = g_array_index (export->objects, LbObjectInfo, i).label;
      LbTrack track = { label, lb_object_list_parent (export->objects, label) };
      g_array_append_val (tracks, track);
    }
  g_autoptr (GBytes) bytes =
      lb_encode_ctc (export->labels, export->n_time_points, tracks, writing->job, error);
  return bytes != NULL
         && lb_writing_write (writing, out, g_bytes_get_data (bytes, NULL),
                              g_bytes_get_size (bytes), error);
}
