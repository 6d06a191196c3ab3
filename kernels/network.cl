/* What the network does between its matrix products; network/params.h has the layouts. */
#include "dialect.h"

#include "network/rows.h"

/* Bilinear, and averaging where it shrinks. An item is a pixel. */
ITEM_KERNEL (stretch, StretchParams, IN (float, source), OUT (float, target))
{
  float scale_x = (float) p.from_width / p.width, scale_y = (float) p.from_height / p.height;
  float reach_x = fmaxf (scale_x, 1.0f), reach_y = fmaxf (scale_y, 1.0f);
  float slope_x = 1 / reach_x, slope_y = 1 / reach_y;
  float centre_x = (x + 0.5f) * scale_x, centre_y = (y + 0.5f) * scale_y;
  int left = max ((int) (centre_x - reach_x + 0.5f), 0);
  int top = max ((int) (centre_y - reach_y + 0.5f), 0);
  int right = min ((int) (centre_x + reach_x + 0.5f), p.from_width);
  int bottom = min ((int) (centre_y + reach_y + 0.5f), p.from_height);

  float sums[3] = { 0, 0, 0 }, total = 0;
  for (int v = top; v < bottom; v++)
    for (int u = left; u < right; u++)
      {
        float weight = fmaxf (1 - fabsf (u + 0.5f - centre_x) * slope_x, 0.0f)
                       * fmaxf (1 - fabsf (v + 0.5f - centre_y) * slope_y, 0.0f);
        GLOBAL const float *pixel = source + ((size_t) v * p.from_width + u) * p.channels;
        total += weight;
        UNROLL
        for (int c = 0; c < 3; c++)
          if (c < p.channels)
            sums[c] += weight * clampf (pixel[c], p.low, p.high);
      }
  UNROLL
  for (int c = 0; c < 3; c++)
    if (c < p.channels)
      target[((size_t) y * p.width + x) * p.channels + c] =
          (sums[c] / total - p.mean[c]) * p.gain[c];
}

/* Turns a convolution into a product: each row of the target is one patch, as [y][x][channel].
 * Here x runs along one line of a patch, y over the patches across and their lines, z down. */
ITEM_KERNEL (gather_patches, PatchParams, IN (float, source), OUT (float, target))
{
  int line = p.size * p.channels, from_line = p.from_side * p.channels;
  int v = z * p.stride - p.padding + y % p.size;
  int u = (y / p.size * p.stride - p.padding) * p.channels + x;
  int is_inside = (v >= 0) & (v < p.from_side) & (u >= 0) & (u < from_line);
  target[((size_t) z * p.side * p.size + y) * line + x] =
      is_inside ? source[(i64) v * from_line + u] : 0;
}

/* Keys's cubic with a = -0.75, which the network was trained with. */
INLINE float
cubic_weight (float offset)
{
  float d = fabsf (offset);
  return d <= 1 ? (1.25f * d - 2.25f) * d * d + 1 : ((-0.75f * d + 3.75f) * d - 6) * d + 3;
}

/* Adds a coarse map, stretched over the grid, and a repeating tile. Items: channel, column, row. */
ITEM_KERNEL (add_position, PositionParams, IN (float, coarse), IN (float, tile), OUT (float, grid))
{
  float at_u = (y + 0.5f) * p.coarse_width / p.side - 0.5f;
  float at_v = (z + 0.5f) * p.coarse_height / p.side - 0.5f;
  int first_u = (int) (at_u + 1) - 2, first_v = (int) (at_v + 1) - 2;
  float sum = tile[(z % p.tile_side * p.tile_side + y % p.tile_side) * p.channels + x];
  UNROLL
  for (int j = 0; j < 4; j++)
    {
      UNROLL
      for (int i = 0; i < 4; i++)
        {
          int u = first_u + i, v = first_v + j;
          int cell = clampi (v, 0, p.coarse_height - 1) * p.coarse_width
                     + clampi (u, 0, p.coarse_width - 1);
          sum += cubic_weight (at_u - u) * cubic_weight (at_v - v) * coarse[cell * p.channels + x];
        }
    }
  grid[((size_t) z * p.side + y) * p.channels + x] += sum;
}

/* One kernel for each activation, as a choice inside the loop would keep it from being vectorised.
 */
#define ADD_TO(name, activation)                                                                   \
  ITEM_KERNEL (name, AddParams, IN (float, addend), OUT (float, values))                           \
  {                                                                                                \
    size_t i = (size_t) y * p.columns + x;                                                         \
    values[i] = activate (values[i] + p.gain * addend[(size_t) (y % p.period) * p.columns + x],    \
                          activation);                                                             \
  }

ADD_TO (add_to, ACTIVATION_NONE)
ADD_TO (add_to_relu, ACTIVATION_RELU)
ADD_TO (add_to_gelu, ACTIVATION_GELU)
ADD_TO (add_to_sigmoid, ACTIVATION_SIGMOID)

/* The target may be longer than either term, and z counts the repeats of the first. */
ITEM_KERNEL (add, SumParams, IN (float, first), IN (float, second), OUT (float, target))
{
  size_t row = (size_t) z * p.rows + y;
  target[row * p.columns + x] = first[(size_t) y * p.columns + x]
                                + p.gain * second[(size_t) ((int) row % p.period) * p.columns + x];
}

/* From the grid to [window][head][token][channel], adding the bias. Outside the grid the bias is
 * all there is. Items: channel, token, head of a window. */
#define SPLIT_WINDOWS(name, is_pooled)                                                             \
  ITEM_KERNEL (name, WindowParams, IN (float, grid), IN (float, bias), OUT (float, windows))       \
  {                                                                                                \
    int window = z / p.heads, first = p.first_column + z % p.heads * p.head_size;                  \
    int u = (window % p.windows_across * p.window_width + y % p.window_width) << is_pooled;        \
    int v = (window / p.windows_across * p.window_height + y / p.window_width) << is_pooled;       \
    int is_inside = (u < p.width) & (v < p.height);                                                \
    size_t below = (size_t) p.width * p.columns;                                                   \
    GLOBAL const float *token =                                                                    \
        grid + (is_inside ? v * below + (size_t) u * p.columns : 0) + first;                       \
    float value = token[x];                                                                        \
    if (is_pooled)                                                                                 \
      value = fmaxf (fmaxf (value, (token + p.columns)[x]),                                        \
                     fmaxf ((token + below)[x], (token + below + p.columns)[x]));                  \
    windows[((size_t) z * p.window_width * p.window_height + y) * p.head_size + x] =               \
        (float) is_inside * value + (bias + first)[x];                                             \
  }

SPLIT_WINDOWS (split_windows, 0)
SPLIT_WINDOWS (split_pooled_windows, 1)

ITEM_KERNEL (join_windows, WindowParams, IN (float, windows), OUT (float, grid))
{
  int window = z / p.heads, column = z % p.heads * p.head_size + x;
  int u = window % p.windows_across * p.window_width + y % p.window_width;
  int v = window / p.windows_across * p.window_height + y / p.window_width;
  if (u < p.width && v < p.height)
    grid[((size_t) v * p.width + u) * p.columns + column] =
        windows[((size_t) z * p.window_width * p.window_height + y) * p.head_size + x];
}

/* Adds each coarse token to the four that it covers. Items: channel, column, row. */
ITEM_KERNEL (add_coarser, GridParams, IN (float, coarse), OUT (float, fine))
{
  fine[((size_t) z * 2 * p.side + y) * p.channels + x] +=
      coarse[((size_t) (z / 2) * p.side + y / 2) * p.channels + x];
}

/* Ends a transposed convolution: each row of @blocks holds the 2 × 2 tokens that one has become.
 * Here x runs over a pair of tokens, y over the pairs across, and z down all the grids. */
#define UNFOLD(name, activation)                                                                   \
  ITEM_KERNEL (name, GridParams, IN (float, blocks), IN (float, bias), IN (float, skip),           \
               OUT (float, fine))                                                                  \
  {                                                                                                \
    int pair = 2 * p.channels;                                                                     \
    float sum = blocks[(((size_t) (z / 2) * p.side + y) * 2 + z % 2) * pair + x] + bias[x]         \
                + skip[((size_t) (z % (2 * p.side)) * p.side + y) * pair + x];                     \
    fine[((size_t) z * p.side + y) * pair + x] = activate (sum, activation);                       \
  }

UNFOLD (unfold, ACTIVATION_NONE)
UNFOLD (unfold_gelu, ACTIVATION_GELU)

/* Sines and cosines of each cell's place. Items: frequency, column, row. */
ITEM_KERNEL (locate_cells, GridParams, IN (float, frequencies), OUT (float, cells))
{
  int count = p.channels / 2;
  float turns = ((2 * y + 1.0f) / p.side - 1) * frequencies[x]
                + ((2 * z + 1.0f) / p.side - 1) * frequencies[count + x];
  GLOBAL float *cell = cells + ((size_t) z * p.side + y) * p.channels;
  cell[x] = sinf (6.28318531f * turns);
  cell[count + x] = cosf (6.28318531f * turns);
}

/* From [prompt][token][channel] to [prompt][head][token][channel], zero outside each head's own
 * channels, so that one plain product serves all heads. Items: channel, token, head of a prompt. */
ITEM_KERNEL (spread_heads, HeadParams, IN (float, tokens), OUT (float, spread))
{
  int columns = p.heads * p.head_size, first = z % p.heads * p.head_size;
  float value = tokens[((size_t) (z / p.heads) * p.tokens + y) * columns + x];
  spread[((size_t) z * p.tokens + y) * columns + x] =
      x >= first && x < first + p.head_size ? value : 0;
}

/* The way back, where x runs over one head's channels. */
ITEM_KERNEL (pick_heads, HeadParams, IN (float, spread), IN (float, bias), OUT (float, tokens))
{
  int columns = p.heads * p.head_size, column = z % p.heads * p.head_size + x;
  tokens[((size_t) (z / p.heads) * p.tokens + y) * columns + column] =
      spread[((size_t) z * p.tokens + y) * columns + column] + bias[column];
}

ITEM_KERNEL (weigh_mask, MaskParams, IN (float, mask), OUT (float, weighed))
{
  float inside = p.has_logits ? sigmoid (mask[x]) : mask[x] >= 0.5f ? 1.0f : 0.0f;
  weighed[x] = inside * p.gain + p.offset;
}

/* Turns each pair of channels by the angle whose sine and cosine are the table's pair. */
ITEM_KERNEL (rotate_pairs, AddParams, IN (float, table), OUT (float, values))
{
  GLOBAL const float *turn = table + (size_t) (y % p.period) * p.columns + 2 * x;
  GLOBAL float *pair = values + (size_t) y * p.columns + 2 * x;
  float first = pair[0], second = pair[1];
  pair[0] = first * turn[1] - second * turn[0];
  pair[1] = second * turn[1] + first * turn[0];
}

/* Convolves each channel with taps of its own. Items: channel, column, row. On the CPU an item is
 * all the channels, so that its innermost loop is a long one. */
ITEM_KERNEL (convolve_channels, PatchParams, IN (float, source), IN (float, taps), IN (float, bias),
             OUT (float, target))
{
#ifdef ON_CPU
  const int end = p.channels;
#else
  const int end = x + 1;
#endif
  GLOBAL float *sums = target + ((size_t) z * p.side + y) * p.channels;
  for (int c = x; c < end; c++)
    sums[c] = bias[c];
  for (int v = max (z - p.padding, 0); v <= min (z + p.padding, p.side - 1); v++)
    for (int u = max (y - p.padding, 0); u <= min (y + p.padding, p.side - 1); u++)
      {
        int tap = (v - z + p.padding) * p.size + u - y + p.padding;
        for (int c = x; c < end; c++)
          sums[c] +=
              taps[tap * p.channels + c] * source[((size_t) v * p.side + u) * p.channels + c];
      }
}

#ifndef ON_CPU
/* A softmax down each column of each group of rows, after adding each row's offset. */
ITEM_KERNEL (softmax_columns, ColumnSoftmaxParams, IN (float, offsets), OUT (float, scores))
{
  GLOBAL float *column = scores + (size_t) y * p.tokens * p.columns + x;
  GLOBAL const float *offset = offsets + y * p.tokens;
  float greatest = LEAST_SCORE, total = 0;
  for (int t = 0; t < p.tokens; t++)
    greatest = fmaxf (greatest, column[t * p.columns] + offset[t]);
  for (int t = 0; t < p.tokens; t++)
    total += decay ((column[t * p.columns] + offset[t] - greatest) * p.gain);
  for (int t = 0; t < p.tokens; t++)
    column[t * p.columns] = decay ((column[t * p.columns] + offset[t] - greatest) * p.gain) / total;
}
#endif
