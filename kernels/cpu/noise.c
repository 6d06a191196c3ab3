/* A task is a band of rows, taken a few columns at a time, each with its own tally. */

#define COLUMNS 1024

#ifdef WIDE
typedef double column_total_t;
#else
typedef u32 column_total_t; /* enough for 8,000 rows */
#endif

#define NOISE_TASK(name, sample_t, work_t)                                                         \
  TASK_KERNEL (name, NoiseParams, IN (sample_t, source), OUT (Tally, parts))                       \
  {                                                                                                \
    int step = p.channels, top = x % p.bands * p.rows, rows = min (p.rows, p.area.height - top);   \
    size_t pitch = (size_t) p.source.width * step;                                                 \
    const sample_t *band =                                                                         \
        source                                                                                     \
        + sample_index (p.source, step, p.area.x - 1, p.area.y + top - 1, p.area.z + x / p.bands); \
    Tally *tallies = memset (parts + (size_t) x * step, 0, step * sizeof (Tally));                 \
                                                                                                   \
    for (int first = 0; first < p.area.width * step; first += COLUMNS)                             \
      {                                                                                            \
        int width = min (COLUMNS, p.area.width * step - first);                                    \
        const sample_t *row = band + first;                                                        \
        work_t above[COLUMNS], here[COLUMNS];                                                      \
        column_total_t totals[COLUMNS] = { 0 };                                                    \
        u32 left_out[COLUMNS] = { 0 };                                                             \
        for (int i = 0; i < width; i++)                                                            \
          {                                                                                        \
            above[i] = BEND_ALONG (work_t, row + i, step);                                         \
            here[i] = BEND_ALONG (work_t, row + pitch + i, step);                                  \
          }                                                                                        \
        row += 2 * pitch;                                                                          \
        for (int j = 0; j < rows; j++, row += pitch)                                               \
          for (int i = 0; i < width; i++)                                                          \
            {                                                                                      \
              work_t below = BEND_ALONG (work_t, row + i, step);                                   \
              work_t response = BEND (above[i], here[i], below), size = MAGNITUDE (response);      \
              totals[i] += IS_FINITE (response) ? size : 0;                                        \
              left_out[i] += !IS_FINITE (response);                                                \
              above[i] = here[i];                                                                  \
              here[i] = below;                                                                     \
            }                                                                                      \
        for (int i = 0, c = first % step; i < width; i++, c = c + 1 < step ? c + 1 : 0)            \
          {                                                                                        \
            tallies[c].total += totals[i];                                                         \
            tallies[c].count += rows - left_out[i];                                                \
          }                                                                                        \
      }                                                                                            \
  }

FOR_NOISE_KERNELS (NOISE_TASK)

/* A task is a channel. */
TASK_KERNEL (fold_parts, FoldParams, IN (Tally, parts), OUT (Tally, totals))
{
  Tally all = { 0, 0 };
  for (size_t i = 0; i < (size_t) p.parts; i++)
    {
      all.total += parts[i * p.channels + x].total;
      all.count += parts[i * p.channels + x].count;
    }
  totals[x] = all;
}
