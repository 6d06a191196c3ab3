#include "ops/filters/cutout.h"

static gsize
pixel_size (const LbCutout *cutout)
{
  return cutout->channels * lb_sample_size (cutout->type);
}

static gsize
cutout_size (const LbCutout *cutout)
{
  return lb_extent_count (lb_box_extent (cutout->box)) * pixel_size (cutout);
}

static gsize
pixel_index (LbBox box, int x, int y, int z)
{
  return ((gsize) (z - box.z) * box.height + (y - box.y)) * box.width + (x - box.x);
}

static LbCutout
whole_cutout (const LbImage *image)
{
  return (LbCutout){ NULL, lb_box_whole (image->info.extent), image->info.channels,
                     image->info.type };
}

/* Copies in as few pieces as the two layouts allow. */
static void
transfer (LbQueue *queue, const LbCutout *cutout, const LbImage *image, LbBox area, gboolean upload)
{
  LbBox whole = lb_box_whole (image->info.extent);
  gsize size = pixel_size (cutout);
  gboolean full_width = area.width == whole.width && area.width == cutout->box.width;
  gboolean full_height = area.height == whole.height && area.height == cutout->box.height;
  int slices = full_height ? area.depth : 1;

  for (int z = area.z; z < area.z + area.depth; z += slices)
    {
      guint8 *host = (guint8 *) image->data + pixel_index (whole, area.x, area.y, z) * size;
      LbRows rows = { .offset = pixel_index (cutout->box, area.x, area.y, z) * size,
                      .pitch = cutout->box.width * size,
                      .host_pitch = whole.width * size,
                      .row_bytes = area.width * size,
                      .rows = (gsize) area.height * slices };
      if (full_width && upload)
        lb_queue_write (queue, cutout->buffer, rows.offset, host, rows.rows * rows.row_bytes);
      else if (full_width)
        lb_queue_read (queue, cutout->buffer, rows.offset, host, rows.rows * rows.row_bytes);
      else if (upload)
        lb_queue_write_rows (queue, cutout->buffer, rows, host);
      else
        lb_queue_read_rows (queue, cutout->buffer, rows, host);
    }
}

LbCutout
lb_cutout_alloc (LbQueue *queue, LbBox box, int channels, LbSampleType type)
{
  LbCutout cutout = { NULL, box, channels, type };
  cutout.buffer = lb_queue_alloc (queue, cutout_size (&cutout));
  return cutout;
}

LbCutout
lb_cutout_upload (LbQueue *queue, const LbImage *image, LbBox box)
{
  LbCutout whole = whole_cutout (image);
  if (lb_queue_get_traits (queue)->is_host)
    {
      whole.buffer = lb_queue_upload (queue, image->data, cutout_size (&whole));
      return whole;
    }

  LbCutout cutout = lb_cutout_alloc (queue, box, whole.channels, whole.type);
  LbBox held = lb_box_intersect (box, whole.box);
  if (held.width < box.width)
    lb_queue_fill (queue, cutout.buffer, 0);
  transfer (queue, &cutout, image, held, TRUE);
  return cutout;
}

LbCutout
lb_cutout_alloc_for (LbQueue *queue, LbImage *result, LbBox box)
{
  LbCutout whole = whole_cutout (result);
  if (!lb_queue_get_traits (queue)->is_host)
    return lb_cutout_alloc (queue, box, whole.channels, whole.type);

  whole.buffer = lb_queue_alloc_for (queue, (gpointer) result->data, cutout_size (&whole));
  return whole;
}

void
lb_cutout_download (LbQueue *queue, const LbCutout *cutout, LbImage *result, LbBox area)
{
  if (!lb_queue_get_traits (queue)->is_host)
    transfer (queue, cutout, result, area, FALSE);
}

void
lb_cutout_clear (LbCutout *cutout)
{
  g_clear_pointer (&cutout->buffer, lb_buffer_unref);
}

LbExtent
lb_sample_items (LbQueue *queue, LbBox area, int channels)
{
  int width = lb_queue_get_traits (queue)->is_host ? 1 : area.width * channels;
  return (LbExtent){ width, area.height, area.depth };
}
