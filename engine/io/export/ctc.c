/* Tracks in the Cell Tracking Challenge's layout: a zip archive of a label image for each time
 * point, and res_track.txt. It allows no gaps, so a track resumes under a new number, as its own
 * only child. */
#include "analysis/region.h"
#include "core/labels.h"
#include "core/scratch.h"
#include "io/export/writers.h"
#include "io/image-file.h"
#include "io/zip-writer.h"

/* A line of res_track.txt. */
typedef struct
{
  guint16 number, parent;
  int first, last;
} Stretch;

typedef struct
{
  LbZipWriter *archive;
  const GArray *objects;
  GHashTable *latest; /* from a label to its Stretch */
  GPtrArray *stretches;
  LbLabel highest; /* of the numbers in use */
} Packing;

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
  before = before
               ? before
               : g_hash_table_lookup (
                   self->latest, GUINT_TO_POINTER (lb_object_list_parent (self->objects, label)));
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
  return file && lb_zip_writer_add (self->archive, name, file, LB_ZIP_STORED, error);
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
  g_autoptr (GBytes) file = g_string_free_to_bytes (g_steal_pointer (&text));
  return lb_zip_writer_add (self->archive, "res_track.txt", file, LB_ZIP_STORED, error);
}

gboolean
lb_write_ctc (const LbWriting *writing, GString *out, GError **error)
{
  const LbExport *film = writing->source;
  g_autoptr (LbZipWriter) archive = lb_zip_writer_new (error);
  if (archive == NULL)
    return FALSE;

  g_autoptr (GHashTable) latest = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) stretches = g_ptr_array_new_with_free_func (g_free);
  Packing self = { archive, film->objects, latest, stretches };
  for (int t = 0; t < film->n_time_points; t++)
    {
      LbLabel highest = film->labels[t] ? lb_labels_max (film->labels[t]) : 0;
      self.highest = MAX (self.highest, highest);
      lb_scratch_trim ();
    }

  /* Readers sort the names, so all have as many digits. */
  int digits = MAX ((int) log10 (film->n_time_points) + 1, 3);
  for (int t = 0; t < film->n_time_points; t++)
    if (!lb_job_check (writing->job, error)
        || !add_mask (&self, film->labels[t], writing->extent, t, digits, error))
      return FALSE;
  return add_table (&self, error) && lb_zip_writer_finish (archive, NULL, writing->file, error);
}
