/* The Gaussian on the CPU. Every pass is a weighted sum of rows; along x, of one row shifted. */

/* Sums for this many samples stay in registers through all the taps. */
#define BLOCK ((CPU_LEVEL == LB_CPU_AVX512 ? 256 : 128) / (int) sizeof (real))

INLINE void
weigh_block (real *sums, const real *const *rows, const real *taps, int n_taps, int first)
{
  real block[BLOCK] = { 0 };
  for (int k = 0; k < n_taps; k++)
    {
      const real *row = rows[k] + first;
#pragma GCC unroll 64
      for (int i = 0; i < BLOCK; i++)
        block[i] += taps[k] * row[i];
    }
  memcpy (sums + first, block, sizeof block);
}

static void
weigh_rows (real *restrict sums, const real *const *rows, const real *taps, int n_taps, int count)
{
  if (count < BLOCK)
    {
      memset (sums, 0, count * sizeof *sums);
      for (int k = 0; k < n_taps; k++)
        for (int i = 0; i < count; i++)
          sums[i] += taps[k] * rows[k][i];
      return;
    }

  for (int first = 0; first < count; first += BLOCK)
    weigh_block (sums, rows, taps, n_taps, min (first, count - BLOCK));
}

/* A tile's part of a row and its reach to both sides, with the edge repeated. */
static void
load_padded_row (real *restrict padded, const u8 *source, const BlurParams *p, CutoutBox tile,
                 int y)
{
  int first = tile.x - p->reach_x, end = tile.x + tile.width + p->reach_x;
  int held_first = max (first, p->source.x), held_end = min (end, p->source.x + p->source.width);
  int before = (held_first - first) * p->channels, held = (held_end - held_first) * p->channels;
  int total = (end - first) * p->channels;

  size_t start = sample_index (p->source, p->channels, held_first, y, tile.z);
  real *middle = padded + before;
  WITH_SAMPLE_TYPE (p->source_type,
                    for (int i = 0; i < held; i++) middle[i] = (real) SAMPLES (source)[start + i]);

  for (int i = before - 1; i >= 0; i--)
    padded[i] = padded[i + p->channels];
  for (int i = before + held; i < total; i++)
    padded[i] = padded[i - p->channels];
}

static void
store_row (u8 *target, const BlurParams *p, size_t start, real *sums, const real *const *rows,
           const real *taps, int count)
{
  int is_real = p->target_type == (sizeof (real) == sizeof (float) ? FLOAT32 : FLOAT64);
  weigh_rows (is_real ? (real *) target + start : sums, rows, taps, 2 * p->reach + 1, count);
  if (!is_real)
    WITH_SAMPLE_TYPE (p->target_type, INDEPENDENT for (int i = 0; i < count; i++) WRITABLE_SAMPLES (
                                          target)[start + i] = TO_SAMPLE (sums[i]));
}

/* Along x and y. The rows that the window needs, already smoothed along x, turn in a ring. */
TASK_KERNEL (blur_tile, BlurParams, IN (u8, source), IN (real, taps), OUT (u8, target),
             IN (real, taps_x))
{
  CutoutBox tile = { p.area.x + x * p.tile_width, p.area.y + y * p.tile_height, p.area.z + z };
  tile.width = min (p.tile_width, p.area.x + p.area.width - tile.x);
  tile.height = min (p.tile_height, p.area.y + p.area.height - tile.y);

  int count = tile.width * p.channels, n_taps = 2 * p.reach + 1, n_taps_x = 2 * p.reach_x + 1;
  int turn = min (n_taps, p.source.height);
  size_t pitch = (count + 15) / 16 * 16 + 16,
         reals = (turn + 2) * pitch + (size_t) 2 * p.reach_x * p.channels;
  real *ring = lb_cpu_scratch (reals * sizeof (real) + (n_taps + n_taps_x) * sizeof (real *));
  real *sums = ring + turn * pitch, *padded = sums + pitch;
  const real **shifted = (const real **) (ring + reals), **rows = shifted + n_taps_x;
  for (int k = 0; k < n_taps_x; k++)
    shifted[k] = padded + k * p.channels;

  Axis down = axis_of (p.source, p.channels, 1);
  for (int reached = tile.y - p.reach; reached < tile.y + tile.height + p.reach; reached++)
    {
      int row = clampi (reached, down.first, down.last);
      real *smooth = ring + row % turn * pitch;
      if (reached == tile.y - p.reach || (row == reached && row > down.first))
        {
          load_padded_row (padded, source, &p, tile, row);
          weigh_rows (smooth, shifted, taps_x, n_taps_x, count);
        }
      memmove (rows, rows + 1, (n_taps - 1) * sizeof *rows);
      rows[n_taps - 1] = smooth;

      if (reached >= tile.y + p.reach)
        store_row (target, &p,
                   sample_index (p.target, p.channels, tile.x, reached - p.reach, tile.z), sums,
                   rows, taps, count);
    }
}

/* Along z. A task is a tile of one row, through all the area's slices. */
TASK_KERNEL (blur_pass, BlurParams, IN (real, source), IN (real, taps), OUT (u8, target))
{
  x = p.area.x + x * p.tile_width;
  y += p.area.y;
  int count = min (p.tile_width, p.area.x + p.area.width - x) * p.channels,
      n_taps = 2 * p.reach + 1;
  const real **rows = lb_cpu_scratch (n_taps * sizeof (real *) + count * sizeof (real));
  Axis axis = axis_of (p.source, p.channels, 2);

  for (z = p.area.z; z < p.area.z + p.area.depth; z++)
    {
      for (int k = 0; k < n_taps; k++)
        rows[k] = source
                  + sample_index (p.source, p.channels, x, y,
                                  clampi (z - p.reach + k, axis.first, axis.last));
      store_row (target, &p, sample_index (p.target, p.channels, x, y, z), (real *) (rows + n_taps),
                 rows, taps, count);
    }
}
