/* A pass of the Gaussian over one row, as a weighted sum of rows. */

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

/* The area's part of a row and its reach to both sides, with the edge repeated. */
static void
load_padded_row (real *restrict padded, const u8 *source, const BlurParams *p, int y, int z)
{
  int first = p->area.x - p->reach, end = p->area.x + p->area.width + p->reach;
  int held_first = max (first, p->source.x), held_end = min (end, p->source.x + p->source.width);
  int before = (held_first - first) * p->channels, held = (held_end - held_first) * p->channels;
  int total = (end - first) * p->channels;

  size_t start = sample_index (p->source, p->channels, held_first, y, z);
  real *middle = padded + before;
  WITH_SAMPLE_TYPE (p->source_type,
                    for (int i = 0; i < held; i++) middle[i] = (real) SAMPLES (source)[start + i]);

  for (int i = before - 1; i >= 0; i--)
    padded[i] = padded[i + p->channels];
  for (int i = before + held; i < total; i++)
    padded[i] = padded[i - p->channels];
}

/* A task is a row of the area. */
TASK_KERNEL (blur_pass, BlurParams, IN (u8, source), IN (real, taps), OUT (u8, target))
{
  y += p.area.y;
  z += p.area.z;
  int count = p.area.width * p.channels, n_taps = 2 * p.reach + 1;
  size_t padded_count = count + (size_t) n_taps * p.channels;
  const real **rows =
      lb_cpu_scratch (n_taps * sizeof (real *) + (count + padded_count) * sizeof (real));
  real *sums = (real *) (rows + n_taps), *padded = sums + count;

  if (p.axis == 0)
    {
      load_padded_row (padded, source, &p, y, z);
      for (int k = 0; k < n_taps; k++)
        rows[k] = padded + k * p.channels;
    }
  else
    {
      Axis axis = axis_of (p.source, p.channels, p.axis);
      for (int k = 0; k < n_taps; k++)
        {
          int along = clampi ((p.axis == 1 ? y : z) - p.reach + k, axis.first, axis.last);
          rows[k] = (const real *) source
                    + sample_index (p.source, p.channels, p.area.x, p.axis == 1 ? along : y,
                                    p.axis == 2 ? along : z);
        }
    }

  size_t start = sample_index (p.target, p.channels, p.area.x, y, z);
  if (p.target_type == (sizeof (real) == sizeof (float) ? FLOAT32 : FLOAT64))
    {
      weigh_rows ((real *) target + start, rows, taps, n_taps, count);
      return;
    }

  weigh_rows (sums, rows, taps, n_taps, count);
  WITH_SAMPLE_TYPE (p.target_type, for (int i = 0; i < count; i++)
                                       WRITABLE_SAMPLES (target)[start + i] = TO_SAMPLE (sums[i]));
}
