#include "ops/filters/chunks.h"

#include "core/parallel.h"

/* Arithmetic operations in one band. */
#define BAND_PER_THREAD ((gsize) 1 << 27)
#define BAND_ON_GPU ((gsize) 1 << 31)

/* Long rows copy and vectorise best, so x is cut only once it is this many times the longest. */
#define ROW_PREFERENCE 32

typedef struct
{
  int side[3], halo[3], limit[3];
} Shape;

static double
bytes_needed (const LbChunkPlan *plan, const Shape *shape)
{
  double pixels = 1;
  for (int axis = 0; axis < 3; axis++)
    pixels *= MIN (shape->side[axis] + 2 * (shape->halo[axis] + plan->margin), shape->limit[axis])
              + (axis == 0 ? plan->padding : 0);
  return pixels * plan->pixel_bytes + plan->fixed_bytes;
}

/* Halves the side that wastes least on halos, unless all would end under @least halos. */
static gboolean
halve (Shape *shape, double least, int row_preference)
{
  int best = -1;
  double best_length = 0;
  for (int axis = 0; axis < 3; axis++)
    {
      double length = shape->side[axis] / (shape->halo[axis] + 0.01);
      double weighed = axis == 0 ? length / row_preference : length;
      if (shape->side[axis] > 1 && length >= 2 * least && weighed > best_length)
        {
          best = axis;
          best_length = weighed;
        }
    }
  if (best >= 0)
    shape->side[best] = LB_CEIL_DIV (shape->side[best], 2);
  return best >= 0;
}

static gboolean
choose_shape (const LbChunkPlan *plan, guint64 room, Shape *shape, GError **error)
{
  *shape = (Shape){ { plan->area.width, plan->area.height, plan->area.depth },
                    { plan->halo, plan->halo, plan->is_flat ? 0 : plan->halo },
                    { plan->within.width, plan->within.height, plan->within.depth } };

  while (bytes_needed (plan, shape) > (double) room)
    if (!halve (shape, 0.5, 2))
      return lb_fail (error, LB_ERROR_DEVICE_MEMORY,
                      _ ("The filter’s window is too large for the device’s memory"));

  while ((gsize) shape->side[0] * shape->side[1] * shape->side[2] > plan->pixels)
    if (!halve (shape, 8, ROW_PREFERENCE))
      break;
  return TRUE;
}

gboolean
lb_for_each_chunk (LbJob *job, const LbChunkPlan *plan, LbChunkFunc func, gpointer data,
                   GError **error)
{
  Shape shape;
  if (!lb_job_wait (job, error)
      || !choose_shape (plan, lb_queue_get_room (lb_job_get_queue (job)), &shape, error))
    return FALSE;

  LbBox all = plan->area;
  double done = 0;
  for (int z = all.z; z < all.z + all.depth; z += shape.side[2])
    for (int y = all.y; y < all.y + all.height; y += shape.side[1])
      for (int x = all.x; x < all.x + all.width; x += shape.side[0])
        {
          LbBox area = { x, y, z, shape.side[0], shape.side[1], shape.side[2] };
          area = lb_box_intersect (area, all);
          LbBox reach = lb_box_grow (area, plan->halo, plan->within);
          if (plan->is_flat)
            {
              reach.z = area.z;
              reach.depth = area.depth;
            }
          if (!func (job, area, reach, data, error) || !lb_job_wait (job, error))
            return FALSE;

          done += lb_extent_count (lb_box_extent (area));
          lb_job_set_progress (job, done / lb_extent_count (lb_box_extent (all)));
        }
  return TRUE;
}

gsize
lb_chunk_size (LbQueue *queue, gsize per_thread, gsize on_gpu)
{
  return lb_queue_get_traits (queue)->is_gpu ? on_gpu : per_thread * lb_parallel_get_threads ();
}

int
lb_even_piece (int length, gsize wanted)
{
  int pieces = (int) LB_CEIL_DIV (length, MAX (wanted, 1));
  return LB_CEIL_DIV (length, pieces);
}

LbBands
lb_bands_new (LbQueue *queue, LbBox area, int pass_axis, double cost)
{
  int axis = area.depth > 1 && pass_axis != 2 ? 2 : pass_axis == 1 ? 0 : 1;
  int length = axis == 0 ? area.width : axis == 1 ? area.height : area.depth;
  double work = cost * lb_extent_count (lb_box_extent (area));
  double step = length * (lb_chunk_size (queue, BAND_PER_THREAD, BAND_ON_GPU) / work);
  double least = axis == 0 ? lb_chunk_size (queue, LB_LEAST_COLUMNS, LB_LEAST_COLUMNS) : 1;
  return (LbBands){ area, axis, (int) CLAMP (step, least, LB_MAX_SIDE) };
}

static LbBox
coming_band (const LbBands *self)
{
  LbBox band = self->area;
  int *start[] = { &band.x, &band.y, &band.z };
  int *length[] = { &band.width, &band.height, &band.depth };
  *start[self->axis] += self->next;
  *length[self->axis] = MIN (self->step, *length[self->axis] - self->next);
  return band;
}

gboolean
lb_bands_next (LbBands *self, LbBox *band)
{
  *band = coming_band (self);
  self->next += self->step;
  return !lb_box_is_empty (*band);
}

gboolean
lb_bands_pause (const LbBands *self, LbJob *job, GError **error)
{
  return lb_box_is_empty (coming_band (self)) || lb_job_wait (job, error);
}
