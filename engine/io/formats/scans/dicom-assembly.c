#include "io/formats/scans/dicom-assembly.h"

#include <stdlib.h>

typedef struct
{
  const LbDicomStack *stack;
  LbJob *job;
  LbDicomPlane *planes; /* in the order in which they arrive */
  gsize n_received;

  LbImage *stored;
  guint8 *samples;
  LbRescale *rescales; /* for each place */
  guint8 *palette;
  guint8 *spare; /* for a frame that is a tile, or another stack's */
} Assembly;

static void
clear_assembly (Assembly *self)
{
  g_clear_pointer (&self->stored, lb_image_unref);
  g_free (self->planes);
  g_free (self->rescales);
  g_free (self->palette);
  g_free (self->spare);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Assembly, clear_assembly)

static int
by_number (const void *a, const void *b)
{
  const LbDicomPlane *p = a, *q = b;
  return (p->number > q->number) - (p->number < q->number);
}

static gboolean
list_arrivals (Assembly *self, GError **error)
{
  LbDicomPlanes planes = self->stack->planes;
  self->planes = lb_try_new (LbDicomPlane, planes.count, error);
  if (self->planes == NULL)
    return FALSE;
  memcpy (self->planes, planes.at, planes.count * sizeof *planes.at);
  qsort (self->planes, planes.count, sizeof *planes.at, by_number);
  return TRUE;
}

static gsize
count_places (const LbImageInfo *info)
{
  return (gsize) info->extent.depth * info->n_time_points;
}

static gboolean
allocate (Assembly *self, gsize frame_size, GError **error)
{
  const LbImageInfo *info = &self->stack->info;
  self->palette = g_malloc (lb_helper_palette_size (info));
  return (self->stored = lb_image_alloc (info, (gpointer *) &self->samples, error)) != NULL
         && (self->rescales = lb_try_new (LbRescale, count_places (info), error)) != NULL
         && (self->spare = lb_try_new (guint8, frame_size, error)) != NULL;
}

static void
paste_tile (const Assembly *self, const LbDicomPlane *plane)
{
  const LbImageInfo *info = &self->stack->info;
  LbExtent tile = plane->file->info.extent;
  const int *corner = plane->frame->tile;
  LbBox box = lb_box_intersect ((LbBox){ corner[0], corner[1], 0, tile.width, tile.height, 1 },
                                lb_box_whole (info->extent));
  gsize pixel = lb_sample_size (info->type) * info->channels;
  for (int y = box.y; y < box.y + box.height; y++)
    memcpy (self->samples
                + ((plane->place * info->extent.height + y) * info->extent.width + box.x) * pixel,
            self->spare + ((gsize) (y - corner[1]) * tile.width + box.x - corner[0]) * pixel,
            box.width * pixel);
}

/* Takes all of the next file's frames. It allocates only now, when the helper has decoded a file,
 * and so found its claims true. */
static gboolean
receive_frames (Assembly *self, LbHelper *helper, GError **error)
{
  const LbDicomFile *file = self->planes[self->n_received].file;
  gsize size = lb_image_info_bytes (&file->info) / file->info.extent.depth;
  gsize count = self->stack->planes.count;
  gboolean is_tiled = self->stack->is_tiled;
  if ((self->stored == NULL && !allocate (self, size, error))
      || !lb_helper_receive (helper, self->palette, lb_helper_palette_size (&file->info), error))
    return FALSE;

  for (int frame = 0; frame < file->info.extent.depth; frame++)
    {
      const LbDicomPlane *plane = &self->planes[self->n_received];
      gboolean is_wanted = self->n_received < count && plane->frame == &file->frames[frame];
      guint8 *to = is_wanted && !is_tiled ? self->samples + plane->place * size : self->spare;
      if (!lb_helper_receive (helper, to, size, error)
          || !lb_report (self->job, self->n_received, count, error))
        return FALSE;
      if (!is_wanted)
        continue;

      if (is_tiled)
        paste_tile (self, plane);
      self->rescales[plane->place] = plane->frame->rescale;
      self->n_received++;
    }
  return TRUE;
}

static LbImage *
finish (Assembly *self, gboolean wants_labels, GError **error)
{
  lb_dicom_stack_warn (self->stack, self->job);
  if (self->palette != NULL && !wants_labels)
    return lb_expand_palette (self->stored, self->palette, error);
  return lb_rescale (self->stored, self->rescales, count_places (&self->stack->info), error);
}

LbImage *
lb_dicom_receive_stack (const LbDicomStack *stack, LbHelper *helper, gboolean wants_labels,
                        LbJob *job, GError **error)
{
  g_auto (Assembly) self = { stack, job };
  return list_arrivals (&self, error) && receive_frames (&self, helper, error)
             ? finish (&self, wants_labels, error)
             : NULL;
}

static gboolean
receive_file (Assembly *self, LbHelper *helper, GError **error)
{
  g_autoptr (LbDicomFile) file = lb_dicom_file_receive (helper, NULL, NULL, error);
  if (file == NULL)
    return FALSE;
  if (!lb_dicom_file_equal (file, self->planes[self->n_received].file))
    return lb_fail (error, LB_ERROR_FORMAT, _ ("The file changed while it was being read"));
  return receive_frames (self, helper, error);
}

LbImage *
lb_dicom_read_stack (const LbDicomStack *stack, gboolean wants_labels, LbJob *job, GError **error)
{
  g_auto (Assembly) self = { stack, job };
  gsize count = stack->planes.count;
  g_autofree const char **paths = lb_try_new (const char *, count + 1, error);
  if (paths == NULL || !list_arrivals (&self, error))
    return NULL;
  for (gsize i = 0, n_files = 0; i < count; i++)
    if (i == 0 || self.planes[i].file != self.planes[i - 1].file)
      paths[n_files++] = self.planes[i].file->path;

  g_autoptr (LbHelper) helper = lb_helper_start ("dicom", "DICOM", paths, TRUE, job, error);
  if (helper == NULL)
    return NULL;
  for (const char **path = paths; *path != NULL; path++)
    if (!receive_file (&self, helper, error))
      {
        lb_blame_reading (error, *path);
        return NULL;
      }
  return finish (&self, wants_labels, error);
}
