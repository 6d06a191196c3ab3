#include "ops/filters/mask.h"

#include "core/parallel.h"

#define ROWS_IN_PIECE 64

typedef struct
{
  int first, end;
} Span;

typedef struct
{
  const LbImage *marks;
  guint8 *flags;
  int channels;
  Span *spans; /* of each row */
} Marking;

/* A byte for each pixel of a row, 0 outside. */
static const guint8 *
read_marks (const LbImage *marks, gsize row, guint8 *bytes, double *values)
{
  const LbImageInfo *info = &marks->info;
  gsize width = info->extent.width, size = lb_sample_size (info->type);
  const guint8 *samples = (const guint8 *) marks->data + row * width * info->channels * size;
  if (info->channels * size == 1)
    return samples;

  memset (bytes, 0, width);
  for (int c = 0; c < info->channels; c++)
    {
      lb_samples_to_double (info->type, samples + c * size, info->channels, width, values);
      for (gsize x = 0; x < width; x++)
        bytes[x] |= values[x] != 0;
    }
  return bytes;
}

static void
mark_rows (gpointer data, gsize begin, gsize end)
{
  const Marking *marking = data;
  int width = marking->marks->info.extent.width, channels = marking->channels;
  g_autofree guint8 *bytes = g_malloc (width);
  g_autofree double *values = g_new (double, width);
  for (gsize row = begin; row < end; row++)
    {
      const guint8 *marks = read_marks (marking->marks, row, bytes, values);
      guint8 *flags = marking->flags + row * width * channels;
      Span span = { width, 0 };
      for (int x = 0, run; x < width; x += run)
        {
          if (marks[x] == 0)
            {
              run = 1;
              continue;
            }
          const guint8 *gap = memchr (marks + x, 0, width - x);
          run = (gap ? (int) (gap - marks) : width) - x;
          memset (flags + (gsize) x * channels, 1, (gsize) run * channels);
          span = (Span){ MIN (span.first, x), x + run };
        }
      marking->spans[row] = span;
    }
}

gboolean
lb_mask_init (LbMask *self, const LbImage *marks, const LbImage *image, GError **error)
{
  LbExtent extent = image->info.extent;
  *self = (LbMask){ NULL, lb_box_whole (extent) };
  if (marks == NULL)
    return TRUE;

  if (!lb_extent_equal (marks->info.extent, extent))
    {
      g_autofree char *found = lb_extent_to_string (marks->info.extent);
      g_autofree char *wanted = lb_extent_to_string (extent);
      return lb_fail (error, LB_ERROR_INVALID, _ ("The mask has %s pixels, but the image has %s"),
                      found, wanted);
    }

  LbImageInfo info = lb_image_info (extent, image->info.channels, LB_SAMPLE_UINT8);
  gpointer flags;
  if ((self->flags = lb_image_alloc (&info, &flags, error)) == NULL)
    return FALSE;

  gsize rows = (gsize) extent.height * extent.depth;
  g_autofree Span *spans = lb_try_new (Span, rows, error);
  double scratch = (double) extent.width * (1 + sizeof (double)) * lb_parallel_get_threads ();
  if (spans == NULL || !lb_memory_check (scratch, error))
    return FALSE;
  lb_parallel_for (rows, ROWS_IN_PIECE, mark_rows,
                   &(Marking){ marks, flags, info.channels, spans });

  self->bounds = (LbBox){ 0 };
  for (gsize row = 0; row < rows; row++)
    {
      LbBox line = { spans[row].first,
                     row % extent.height,
                     row / extent.height,
                     spans[row].end - spans[row].first,
                     1,
                     1 };
      self->bounds = lb_box_union (self->bounds, line);
    }
  return TRUE;
}

void
lb_mask_clear (LbMask *self)
{
  g_clear_pointer (&self->flags, lb_image_unref);
}

LbImage *
lb_mask_start_result (const LbMask *self, const LbImage *input, GError **error)
{
  gpointer samples;
  LbImage *result = lb_image_alloc (&input->info, &samples, error);
  if (result != NULL && !lb_extent_equal (lb_box_extent (self->bounds), input->info.extent))
    memcpy (samples, input->data, lb_image_info_bytes (&input->info));
  return result;
}

void
lb_mask_restore (const LbMask *self, const LbImage *input, LbImage *result, LbBox area)
{
  if (self->flags == NULL)
    return;

  const LbImageInfo *info = &input->info;
  const guint8 *flags = self->flags->data;
  gsize size = lb_sample_size (info->type);
  for (gsize z = area.z; z < (gsize) area.z + area.depth; z++)
    for (gsize y = area.y; y < (gsize) area.y + area.height; y++)
      {
        gsize at = ((z * info->extent.height + y) * info->extent.width + area.x) * info->channels;
        for (gsize end = at + (gsize) area.width * info->channels; at < end;)
          {
            const guint8 *inside = memchr (flags + at, 1, end - at);
            gsize next = inside ? (gsize) (inside - flags) : end;
            memcpy ((guint8 *) result->data + at * size, (const guint8 *) input->data + at * size,
                    (next - at) * size);
            const guint8 *outside = memchr (flags + next, 0, end - next);
            at = outside ? (gsize) (outside - flags) : end;
          }
      }
}
