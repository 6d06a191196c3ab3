#include "ops/filters/window-mean.h"

#include "core/parallel.h"
#include "kernels/mean-strip.h"
#include "kernels/mean.h"

/* Beyond this, a strip is mostly margin. */
#define MAX_STRIP_RADIUS 255
#define STRIPS_PER_UNIT 8

/* A tile's rows of sums stay in the first-level cache, and the rows that the doubles' form keeps
 * do not grow without bound. */
#define TILE_ROW_BYTES 12288
#define TILE_BLOCK_BYTES (16 << 20)

/* Operations for each sample, to size the bands by. */
#define PASS_COST 64
#define TILE_COST 16
#define INTEGER_TILE_COST 2

static LbSampleType
sum_type (const LbWindowMean *self)
{
  LbExtent extent = self->image->extent;
  int length = 2 * self->radius + 1;
  gsize size = lb_sample_size (self->image->type);
  double count = (double) MIN (length, extent.width) * MIN (length, extent.height)
                 * MIN (length, extent.depth);
  return size <= 2 && ldexp (count, 8 * size) <= G_MAXINT32 ? LB_SAMPLE_INT32 : LB_SAMPLE_FLOAT64;
}

static const char *
program (const LbWindowMean *self)
{
  return sum_type (self) == LB_SAMPLE_INT32 ? "mean" : "mean-wide";
}

static const char *
strip_kernel (const LbImageInfo *image)
{
  if (image->type == LB_SAMPLE_UINT8)
    return image->channels == 1 ? "mean_grey8" : image->channels == 3 ? "mean_rgb8" : NULL;
  return image->type == LB_SAMPLE_UINT16 && image->channels == 1 ? "mean_grey16" : NULL;
}

static gboolean
uses_strips (const LbWindowMean *self, LbQueue *queue)
{
  const LbImageInfo *image = self->image;
  const LbDeviceTraits *traits = lb_queue_get_traits (queue);
  return !traits->is_host && traits->max_group_size >= STRIP_THREADS && !self->is_masked
         && image->extent.depth == 1 && strip_kernel (image) != NULL
         && self->radius <= MAX_STRIP_RADIUS && sum_type (self) == LB_SAMPLE_INT32;
}

static gboolean
uses_direct_form (const LbWindowMean *self)
{
  return self->image->type == LB_SAMPLE_UINT8 && self->image->extent.depth == 1 && !self->is_masked
         && self->radius <= MAX_DIRECT_RADIUS;
}

LbChunkPlan
lb_window_mean_plan (const LbWindowMean *self, LbQueue *queue, LbBox area)
{
  const LbImageInfo *image = self->image;
  gboolean strips = uses_strips (self, queue), is_plane = image->extent.depth == 1;

  /* Two passes' sums at a time; with a mask, the flags and the counts as well. */
  gsize sums = lb_sample_size (sum_type (self));
  gsize between = strips ? 0 : self->is_masked ? 3 * sums + 1 : 2 * sums;
  return (LbChunkPlan){
    .area = area,
    .within = image->extent,
    .halo = self->radius,
    .padding = strips ? STRIP_RUN : 0,
    .pixel_bytes = image->channels * (2 * lb_sample_size (image->type) + between),
    .pixels = lb_chunk_size (queue, is_plane ? 1 << 25 : 1 << 20, 1 << 26) / image->channels,
  };
}

void
lb_window_mean_get_boxes (const LbWindowMean *self, LbQueue *queue, LbBox area, LbBox reach,
                          LbBox *source, LbBox *target)
{
  *source = reach;
  *target = area;
  if (uses_strips (self, queue))
    {
      target->x = reach.x;
      target->width = source->width = LB_CEIL_DIV (reach.width, STRIP_RUN) * STRIP_RUN;
    }
}

static void
run_strips (const LbWindowMean *self, LbQueue *queue, const LbCutout *source,
            const LbCutout *target, LbBox area)
{
  int runs = source->box.width / STRIP_RUN, margin = self->radius / STRIP_RUN + 1;
  int strips = LB_CEIL_DIV (runs, STRIP_THREADS - 2 * margin);

  /* Enough groups to fill the device, but each long enough to repay summing its first window. */
  int bands = MAX (lb_queue_get_traits (queue)->compute_units * STRIPS_PER_UNIT / strips, 1);
  int rows = MAX (LB_CEIL_DIV (area.height, bands), 8 + self->radius / 2);

  LbExtent image = self->image->extent;
  StripParams params = { .source = source->box,
                         .target = target->box,
                         .top = area.y,
                         .bottom = area.y + area.height - 1,
                         .width = image.width,
                         .height = image.height,
                         .radius = self->radius,
                         .runs = LB_CEIL_DIV (runs, strips),
                         .rows = rows };
  lb_queue_launch (queue, &(LbLaunch){ "mean-strip",
                                       strip_kernel (self->image),
                                       { strips, LB_CEIL_DIV (area.height, rows), 1 },
                                       STRIP_THREADS,
                                       { source->buffer, target->buffer },
                                       LB_PARAMS (params) });
}

static gsize
sums_per_pixel (const LbWindowMean *self)
{
  return self->image->channels * lb_sample_size (sum_type (self));
}

static int
blocks_over (int first, int length, int radius)
{
  return (first + length - 1) / (2 * radius + 1) - first / (2 * radius + 1) + 1;
}

static LbExtent
sum_items (LbQueue *queue, const SumParams *p)
{
  LbBox area = p->area;
  if (lb_queue_get_traits (queue)->is_host)
    return (LbExtent){ LB_CEIL_DIV (area.width, p->tile_width), area.height, 1 };

  return (LbExtent){
    (p->axis == 0 ? blocks_over (area.x, area.width, p->radius) : area.width) * p->channels,
    p->axis == 1 ? blocks_over (area.y, area.height, p->radius) : area.height,
    p->axis == 2 ? blocks_over (area.z, area.depth, p->radius) : area.depth,
  };
}

/* Sums over the window along z, in a volume, and then along each axis down to @last_axis. The
 * result holds @area, and its reach along the axes that are left. */
static gboolean
sum_windows (const LbWindowMean *self, LbJob *job, const LbCutout *source, const LbCutout *mask,
             LbBox area, int last_axis, LbCutout *sums, GError **error)
{
  LbQueue *queue = lb_job_get_queue (job);
  LbBox reach = lb_box_grow (area, self->radius, self->image->extent);
  const LbBox boxes[] = { area,
                          { reach.x, area.y, area.z, reach.width, area.height, area.depth },
                          { reach.x, reach.y, area.z, reach.width, reach.height, area.depth } };
  *sums = *source;
  if (sums->buffer != NULL)
    lb_buffer_ref (sums->buffer);

  for (int axis = self->image->extent.depth > 1 ? 2 : 1; axis >= last_axis; axis--, mask = NULL)
    {
      g_auto (LbCutout) from = *sums;
      *sums = lb_cutout_alloc (queue, boxes[axis], source->channels, sum_type (self));
      SumParams params = { .source = from.box,
                           .target = sums->box,
                           .source_type = from.type,
                           .channels = from.channels,
                           .axis = axis,
                           .radius = self->radius,
                           .is_masked = mask != NULL,
                           .tile_width = lb_even_piece (sums->box.width,
                                                        TILE_ROW_BYTES / sums_per_pixel (self)) };

      LbBands bands = lb_bands_new (queue, sums->box, axis, PASS_COST * from.channels);
      while (lb_bands_next (&bands, &params.area))
        {
          lb_queue_launch (queue,
                           &(LbLaunch){ program (self), "sum_windows", sum_items (queue, &params),
                                        .buffers = { from.buffer, mask ? mask->buffer : from.buffer,
                                                     sums->buffer },
                                        LB_PARAMS (params) });
          if (!lb_bands_pause (&bands, job, error))
            return FALSE;
        }
    }
  return TRUE;
}

/* Tiles pay for a halo across and for their first window, so they grow with the radius. */
static LbExtent
choose_tiles (const LbWindowMean *self, MeanParams *p)
{
  gsize radius = self->radius, pixel = sums_per_pixel (self);
  p->tile_width = lb_even_piece (p->area.width, MAX (TILE_ROW_BYTES / pixel, 8 * radius));
  int across = LB_CEIL_DIV (p->area.width, p->tile_width);

  gsize others = (gsize) across * p->area.depth;
  gsize shared = LB_CEIL_DIV (p->area.height, LB_CEIL_DIV (lb_parallel_get_threads (), others));
  gsize rows = MIN (64 + 16 * radius, MAX (shared, 16));
  gsize kept =
      TILE_BLOCK_BYTES / ((p->tile_width + 2 * MIN (radius, (gsize) p->image.width)) * pixel);
  if (sum_type (self) == LB_SAMPLE_FLOAT64 && 2 * radius + 1 > kept)
    rows = MIN (rows, kept);
  p->tile_height = lb_even_piece (p->area.height, rows);
  return (LbExtent){ across, LB_CEIL_DIV (p->area.height, p->tile_height), p->area.depth };
}

gboolean
lb_window_mean_run (const LbWindowMean *self, LbJob *job, const LbCutout *source,
                    const LbCutout *mask, const LbCutout *target, LbBox area, GError **error)
{
  LbQueue *queue = lb_job_get_queue (job);
  if (uses_strips (self, queue))
    {
      run_strips (self, queue, source, target, area);
      return TRUE;
    }

  /* The CPU's last kernel sums along y and x itself. */
  gboolean is_host = lb_queue_get_traits (queue)->is_host;
  int last_axis = is_host ? 2 : 0;
  g_auto (LbCutout) sums = { 0 };
  g_auto (LbCutout) counts = { 0 };
  if (!sum_windows (self, job, source, self->is_masked ? mask : NULL, area, last_axis, &sums, error)
      || (self->is_masked && !sum_windows (self, job, mask, NULL, area, last_axis, &counts, error)))
    return FALSE;

  MeanParams params = { .image = lb_box_whole (self->image->extent),
                        .source = source->box,
                        .sums = sums.box,
                        .target = target->box,
                        .type = source->type,
                        .channels = source->channels,
                        .radius = self->radius,
                        .is_masked = self->is_masked };
  LbLaunch launch = { program (self), is_host ? "mean_tile" : "divide_sums",
                      .buffers = { source->buffer, mask->buffer, sums.buffer,
                                   self->is_masked ? counts.buffer : sums.buffer, target->buffer },
                      LB_PARAMS (params) };
  if (is_host && uses_direct_form (self))
    launch = (LbLaunch){ "mean", "mean_direct", .buffers = { source->buffer, target->buffer },
                         LB_PARAMS (params) };

  gboolean is_light = is_host && area.depth == 1 && sum_type (self) == LB_SAMPLE_INT32;
  LbBands bands =
      lb_bands_new (queue, area, 0, (is_light ? INTEGER_TILE_COST : TILE_COST) * source->channels);
  while (lb_bands_next (&bands, &params.area))
    {
      launch.extent = is_host ? choose_tiles (self, &params)
                              : lb_sample_items (queue, params.area, params.channels);
      lb_queue_launch (queue, &launch);
      if (!lb_bands_pause (&bands, job, error))
        return FALSE;
    }
  return TRUE;
}
