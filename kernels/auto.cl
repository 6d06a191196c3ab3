/* The automatic model's work on pixels: colours to classify, and the level set that follows. */
#include "auto-types.h"
#include "dialect.h"

/* Stands for a pixel that is not a finite number. */
#define MISSING 1e30f
/* A large cell is averaged from about this many pixels along each axis. */
#define MOST_TAPS 4

INLINE int
cell_at (const int size[3], int x, int y, int z)
{
  return (z * size[1] + y) * size[0] + x;
}

INLINE int
cell_near (const int size[3], int x, int y, int z)
{
  return cell_at (size, clampi (x, 0, size[0] - 1), clampi (y, 0, size[1] - 1),
                  clampi (z, 0, size[2] - 1));
}

/* A double less @low and @low_rest. Not every device has doubles, so it is read as two floats. */
INLINE float
read_double (u64 bits, float low, float low_rest)
{
  int exponent = (int) (bits >> 52 & 0x7ff) - 1023 + 127;
  /* Past a float's range this is 0 or infinite, as NaN is too. */
  float power = bits_float ((u32) (bits >> 63) << 31 | (u32) clampi (exponent, 0, 255) << 23);
  float head = power * (1.0f + (float) ((u32) (bits >> 29) & 0x7fffffu) * 0x1p-23f);
  float tail = power * ((float) ((u32) bits & 0x1fffffffu) * 0x1p-52f);
  return (head - low) + (tail - low_rest);
}

/* A sample less the channel's low value. */
INLINE float
read_sample (GLOBAL const u8 *samples, size_t i, int type, float low, float low_rest)
{
  switch (type)
    {
    case AUTO_UINT8:
      return (float) samples[i] - low;
    case AUTO_INT8:
      return (float) ((GLOBAL const i8 *) samples)[i] - low;
    case AUTO_UINT16:
      return (float) ((GLOBAL const u16 *) samples)[i] - low;
    case AUTO_INT16:
      return (float) ((GLOBAL const i16 *) samples)[i] - low;
    case AUTO_UINT32:
      return (float) ((i64) ((GLOBAL const u32 *) samples)[i] - (i64) low) - low_rest;
    case AUTO_INT32:
      return (float) ((i64) ((GLOBAL const i32 *) samples)[i] - (i64) low) - low_rest;
    case AUTO_FLOAT64:
      return read_double (((GLOBAL const u64 *) samples)[i], low, low_rest);
    default:
      return ((GLOBAL const float *) samples)[i] - low;
    }
}

INLINE float
distance2 (GLOBAL const float *a, GLOBAL const float *b)
{
  float sum = 0;
  for (int k = 0; k < AUTO_COLORS; k++)
    sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

INLINE float
saturate_smoothly (float value)
{
  float v = clampf (value, -3.0f, 3.0f);
  return AUTO_SATURATE (v);
}

/* The mean colour of the pixels from @from up to @to, @stride apart. */
INLINE void
gather_cell (const AutoGatherParams p, GLOBAL const u8 *samples, GLOBAL const AutoChannel *channels,
             const int from[3], const int to[3], const int stride[3], GLOBAL float *result)
{
  float color[AUTO_COLORS] = { 0, 0, 0, 0 };
  int found = 0;
  for (int c = 0; c < p.channels; c++)
    {
      const AutoChannel channel = channels[c];
      float sum = 0, count = 0;
      for (int w = from[2]; w < to[2]; w += stride[2])
        for (int v = from[1]; v < to[1]; v += stride[1])
          for (int u = from[0]; u < to[0]; u += stride[0])
            {
              size_t i = (((size_t) w * p.rows + v) * p.row + u) * p.channels + c;
              float value = read_sample (samples, i, p.type, channel.low, channel.low_rest);
              if (fabsf (value) <= 3.4e38f)
                {
                  float level = floorf (value * channel.levels_per_unit + AUTO_ROUNDING);
                  sum += clampf (level, channel.lowest_level, channel.highest_level);
                  count += 1;
                }
            }
      if (count > 0)
        {
          float level = sum / count - channel.mean_level;
          for (int k = 0; k < AUTO_COLORS; k++)
            color[k] += channel.mix[k] * level;
          found = 1;
        }
    }
  for (int k = 0; k < AUTO_COLORS; k++)
    result[k] = found ? color[k] : MISSING;
}

ITEM_KERNEL (auto_gather, AutoGatherParams, IN (u8, samples), IN (AutoChannel, channels),
             OUT (float, colors))
{
  const int at[3] = { x, y, z };
  int from[3], to[3], stride[3];
  for (int axis = 0; axis < 3; axis++)
    {
      from[axis] = p.origin[axis] + at[axis] * p.factor[axis];
      to[axis] = min (from[axis] + p.factor[axis], p.end[axis]);
      stride[axis] = (p.factor[axis] + MOST_TAPS) / (MOST_TAPS + 1);
      from[axis] = min (from[axis] + stride[axis] / 2, to[axis] - 1);
    }
  int cell = cell_at (p.size, p.first[0] + x, p.first[1] + y, p.first[2] + z);
  gather_cell (p, samples, channels, from, to, stride, colors + cell * AUTO_COLORS);
}

/* The same for cells of one pixel, where the loops over pixels fall away. */
ITEM_KERNEL (auto_convert, AutoGatherParams, IN (u8, samples), IN (AutoChannel, channels),
             OUT (float, colors))
{
  const int from[3] = { p.origin[0] + x, p.origin[1] + y, p.origin[2] + z };
  const int to[3] = { from[0] + 1, from[1] + 1, from[2] + 1 }, stride[3] = { 1, 1, 1 };
  int cell = cell_at (p.size, p.first[0] + x, p.first[1] + y, p.first[2] + z);
  gather_cell (p, samples, channels, from, to, stride, colors + cell * AUTO_COLORS);
}

/* The weight of a neighbour along an axis, beside the cell's own 1. */
INLINE float
tap_weight (int offset, float weight, float pitch)
{
  return offset == 0 ? 1.0f : weight / (pitch * pitch);
}

/* A light blur, which also fills in missing pixels. */
ITEM_KERNEL (auto_soften, AutoGridParams, IN (float, colors), OUT (float, softened))
{
  const int deep = p.size[2] > 1;
  float sum[AUTO_COLORS] = { 0, 0, 0, 0 }, total = 1e-12f;
  for (int w = -deep; w <= deep; w++)
    for (int v = -1; v <= 1; v++)
      {
        float across = tap_weight (w, 0.25f, p.pitch[2]) * tap_weight (v, 0.25f, p.pitch[1]);
        UNROLL
        for (int u = -1; u <= 1; u++)
          {
            GLOBAL const float *color =
                colors + cell_near (p.size, x + u, y + v, z + w) * AUTO_COLORS;
            float weight = color[0] == MISSING ? 0.0f : across * tap_weight (u, 0.25f, p.pitch[0]);
            for (int k = 0; k < AUTO_COLORS; k++)
              sum[k] += weight * color[k];
            total += weight;
          }
      }
  /* Rounding keeps the last bits, which differ between devices, from steering the superpixels. */
  for (int k = 0; k < AUTO_COLORS; k++)
    softened[cell_at (p.size, x, y, z) * AUTO_COLORS + k] =
        rintf (sum[k] / total * 256.0f) / 256.0f;
}

ITEM_KERNEL (auto_gradient, AutoGridParams, IN (float, colors), OUT (float, gradient))
{
  float sum = 0;
  UNROLL
  for (int axis = 0; axis < 3; axis++)
    {
      int u = axis == 0, v = axis == 1, w = axis == 2;
      sum += distance2 (colors + cell_near (p.size, x - u, y - v, z - w) * AUTO_COLORS,
                        colors + cell_near (p.size, x + u, y + v, z + w) * AUTO_COLORS)
             / (p.pitch[axis] * p.pitch[axis]);
    }
  gradient[cell_at (p.size, x, y, z)] = rintf (sqrtf (sum) * 512.0f) / 1024.0f;
}

INLINE float
node_weight (GLOBAL const AutoNode *node, GLOBAL const float *color, const float place[3],
             float color_sharpness)
{
  float apart = 0;
  for (int axis = 0; axis < 3; axis++)
    apart += (place[axis] - node->position[axis]) * (place[axis] - node->position[axis]);
  float far = 1.0f + apart * node->sharpness;
  return 1.0f / (far * far * far * (1.0f + distance2 (color, node->color) * color_sharpness));
}

/* Adds the share p.amount of what the superpixels near a cell and like it score, and gives it the
 * label that most of them have. */
ITEM_KERNEL (auto_spread, AutoGridParams, IN (float, colors), IN (int, node_at),
             IN (AutoNode, nodes), IN (int, neighbours), OUT (float, scores), OUT (u32, labels))
{
  const int cell = cell_at (p.size, x, y, z);
  GLOBAL const AutoNode *own = nodes + node_at[cell];
  float score = own->score;
  u32 label = own->label;

  if (own->first_edge < own->last_edge)
    {
      const float place[3] = { x * p.pitch[0], y * p.pitch[1], z * p.pitch[2] };
      GLOBAL const float *color = colors + cell * AUTO_COLORS;
      float total = node_weight (own, color, place, own->color_sharpness) + 1e-20f;
      float lead = total * (1.01f + score), strongest = 0;
      u32 rival = label;
      score *= total;
      for (int edge = own->first_edge; edge < own->last_edge; edge++)
        {
          GLOBAL const AutoNode *other = nodes + neighbours[edge];
          float weight = node_weight (other, color, place, own->color_sharpness);
          float vote = weight * (1.01f + other->score);
          score += weight * other->score;
          total += weight;
          lead += other->label == label ? vote : -vote;
          if (other->label != label && vote > strongest)
            {
              strongest = vote;
              rival = other->label;
            }
        }
      score /= total;
      label = lead < 0 ? rival : label;
    }
  scores[cell] += p.amount * score;
  labels[cell] = label;
}

/* Of the coarse cells round a place, the label that the nearest and likest have. */
INLINE u32
choose_label (const AutoForceParams p, GLOBAL const float *color, GLOBAL const float *coarse_colors,
              GLOBAL const u32 *coarse_labels, const int others[8], const float weights[8],
              int corners, u32 label)
{
  u32 rival = label;
  float lead = 0;
  for (int corner = 0; corner < corners; corner++)
    {
      int other = others[corner];
      float weight = weights[corner];
      if (color[0] != MISSING)
        weight /= 0.01f + 8 * p.noise + distance2 (color, coarse_colors + other * AUTO_COLORS);
      lead += coarse_labels[other] == label ? weight : -weight;
      rival = coarse_labels[other] == label ? rival : coarse_labels[other];
    }
  return lead < 0 ? rival : label;
}

/* What drives the level set: the @score, and near its outline the cell's own colour and its side of
 * a mask. */
INLINE float
measure_force (const AutoForceParams p, float score, GLOBAL const float *color,
               GLOBAL const AutoEdge *edge, GLOBAL const i8 *hint)
{
  float doubt = color[0] != MISSING ? clampf (4 * (1 - fabsf (score)), 0, 1) : 0.0f;
  float force = p.prior_gain * score;
  if (doubt > 0 && edge->contrast > 0)
    {
      float side = -edge->middle;
      for (int k = 0; k < AUTO_COLORS; k++)
        side += edge->axis[k] * color[k];
      float clarity = edge->contrast / (edge->contrast + 30 * edge->variance + 8 * p.noise + 1e-6f);
      force += p.edge_gain * doubt * clarity * clarity * clampf (side, -1.5f, 1.5f);
    }
  return p.hint_gain > 0 ? force + p.hint_gain * doubt * *hint : force;
}

/* The forces and the first phi on the cells that have the scores. */
ITEM_KERNEL (auto_force_cells, AutoForceParams, IN (float, colors), IN (float, scores),
             IN (int, node_at), IN (AutoEdge, edges), IN (i8, hints), OUT (float, forces),
             OUT (float, phi))
{
  const int cell = cell_at (p.size, x, y, z);
  float force = measure_force (p, scores[cell], colors + cell * AUTO_COLORS, edges + node_at[cell],
                               hints + cell);
  forces[cell] = force;
  phi[cell] = saturate_smoothly (force);
}

/* The same on a finer grid, which gets its labels too. */
ITEM_KERNEL (auto_force, AutoForceParams, IN (float, colors), IN (float, coarse_colors),
             IN (float, scores), IN (u32, coarse_labels), IN (int, node_at), IN (AutoEdge, edges),
             IN (i8, hints), OUT (float, forces), OUT (float, phi), OUT (u32, labels))
{
  const int cell = cell_at (p.size, x, y, z), at[3] = { x, y, z };
  GLOBAL const float *color = colors + cell * AUTO_COLORS;
  const int strides[3] = { 1, p.coarse[0], p.coarse[0] * p.coarse[1] };
  int low[3], high[3], nearest = 0;
  float part[3];
  UNROLL
  for (int axis = 0; axis < 3; axis++)
    {
      float place = p.origin[axis] + at[axis] * p.scale[axis], whole = floorf (place);
      part[axis] = place - whole;
      low[axis] = clampi ((int) whole, 0, p.coarse[axis] - 1) * strides[axis];
      high[axis] = clampi ((int) whole + 1, 0, p.coarse[axis] - 1) * strides[axis];
      nearest += part[axis] > 0.5f ? high[axis] : low[axis];
    }

  const int corners = part[2] > 0 ? 8 : part[1] > 0 ? 4 : part[0] > 0 ? 2 : 1;
  const u32 label = coarse_labels[nearest];
  int others[8];
  float weights[8], score = 0;
  u32 differs = 0;
  UNROLL
  for (int corner = 0; corner < 8; corner++)
    if (corner < corners)
      {
        int u = corner & 1, v = corner >> 1 & 1, w = corner >> 2;
        others[corner] = (u ? high[0] : low[0]) + (v ? high[1] : low[1]) + (w ? high[2] : low[2]);
        weights[corner] =
            (u ? part[0] : 1 - part[0]) * (v ? part[1] : 1 - part[1]) * (w ? part[2] : 1 - part[2]);
        score += weights[corner] * scores[others[corner]];
        differs |= coarse_labels[others[corner]] ^ label;
      }
  labels[cell] = differs ? choose_label (p, color, coarse_colors, coarse_labels, others, weights,
                                         corners, label)
                         : label;

  float force = measure_force (p, score, color, edges + node_at[nearest], hints + cell);
  forces[cell] = force;
  phi[cell] = saturate_smoothly (force);
}

INLINE float
row_sum (GLOBAL const float *row, int x, int width, float weight)
{
  float middle = row[x];
  return middle + weight * ((x > 0 ? row[x - 1] : middle) + (x + 1 < width ? row[x + 1] : middle));
}

INLINE float
plane_sum (GLOBAL const float *phi, const AutoGridParams p, int x, int y, int z)
{
  float along = tap_weight (1, 1, p.pitch[0]), across = tap_weight (1, 1, p.pitch[1]);
  return row_sum (phi + cell_near (p.size, 0, y, z), x, p.size[0], along)
         + across
               * (row_sum (phi + cell_near (p.size, 0, y - 1, z), x, p.size[0], along)
                  + row_sum (phi + cell_near (p.size, 0, y + 1, z), x, p.size[0], along));
}

INLINE float
local_mean (GLOBAL const float *phi, const AutoGridParams p, int x, int y, int z, int is_volume)
{
  float share =
      1 / ((1 + 2 * tap_weight (1, 1, p.pitch[0])) * (1 + 2 * tap_weight (1, 1, p.pitch[1])));
  float deep = tap_weight (1, 1, p.pitch[2]), sum = plane_sum (phi, p, x, y, z);
  if (!is_volume)
    return share * sum;
  return share / (1 + 2 * deep)
         * (sum + deep * (plane_sum (phi, p, x, y, z - 1) + plane_sum (phi, p, x, y, z + 1)));
}

/* One step of the level set, as a phase field: the front moves by its curvature and the force. */
ITEM_KERNEL (auto_step, AutoGridParams, IN (float, forces), IN (float, phi), OUT (float, next))
{
  int cell = cell_at (p.size, x, y, z);
  next[cell] = saturate_smoothly (AUTO_COHESION * local_mean (phi, p, x, y, z, 0) + forces[cell]);
}

ITEM_KERNEL (auto_step_3d, AutoGridParams, IN (float, forces), IN (float, phi), OUT (float, next))
{
  int cell = cell_at (p.size, x, y, z);
  next[cell] = saturate_smoothly (AUTO_COHESION * local_mean (phi, p, x, y, z, 1) + forces[cell]);
}

/* Widens the front, so that a finer level may move it. */
ITEM_KERNEL (auto_widen, AutoGridParams, IN (float, phi), OUT (float, next))
{
  int cell = cell_at (p.size, x, y, z);
  next[cell] = 0.6f * phi[cell] + 0.4f * local_mean (phi, p, x, y, z, p.size[2] > 1);
}

/* Moves the front outwards by p.amount, which is from -1 to 1. */
ITEM_KERNEL (auto_shift, AutoGridParams, IN (float, phi), OUT (float, next))
{
  const int deep = p.size[2] > 1, cell = cell_at (p.size, x, y, z);
  float steepest = 0, sign = p.amount < 0 ? -1.0f : 1.0f;
  for (int w = -deep; w <= deep; w++)
    for (int v = -1; v <= 1; v++)
      for (int u = -1; u <= 1; u++)
        {
          float a = u * p.pitch[0], b = v * p.pitch[1], c = w * p.pitch[2];
          float rise = sign * (phi[cell_near (p.size, x + u, y + v, z + w)] - phi[cell]);
          steepest = fmaxf (steepest, rise / sqrtf (fmaxf (a * a + b * b + c * c, 1.0f)));
        }
  next[cell] = phi[cell] + p.amount * steepest;
}
