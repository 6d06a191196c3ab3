/* Immerkær's sum of |second difference along x of the second difference along y|, per channel.
 * Groups leave partial sums, which a second kernel folds. Integers are totalled exactly here; the
 * other types in doubles, in noise-wide. */
#include "cutout.h"

#include "noise.h"

#ifdef WIDE
typedef double total_t;
#define FOR_NOISE_KERNELS(define)                                                                  \
  define (noise_uint32, u32, double) define (noise_int32, i32, double)                             \
      define (noise_float32, float, float) define (noise_float64, double, double)
#else
typedef u64 total_t;
#define FOR_NOISE_KERNELS(define)                                                                  \
  define (noise_uint8, u8, int) define (noise_int8, i8, int) define (noise_uint16, u16, int)       \
      define (noise_int16, i16, int)
#endif

typedef struct
{
  total_t total;
  u64 count;
} Tally;

/* In this order close values cancel first, exactly, however high their pedestal. */
#define BEND(a, b, c) (((a) - (b)) - ((b) - (c)))
#define BEND_ALONG(work_t, row, step)                                                              \
  BEND ((work_t) (row)[0], (work_t) (row)[step], (work_t) (row)[2 * (step)])
#define MAGNITUDE(value) ((value) < 0 ? -(value) : (value))
#define IS_FINITE(value) ((value) - (value) == 0)

#ifdef ON_CUDA
/* Asking for fewer groups on a multiprocessor leaves registers for several rows' loads at once. */
#undef GROUP_SIZE
#define GROUP_SIZE(threads) __launch_bounds__ (threads, 4)
#endif

#ifndef ON_CPU
/* Leaves in the first @channels tallies the sums of every @channels-th. */
INLINE void
fold_group (LOCAL_POINTER Tally *tallies, Tally own, int channels)
{
  tallies[THREAD] = own;
  for (int half_count = NOISE_THREADS / 2; half_count > 0; half_count /= 2)
    {
      BARRIER ();
      int other = THREAD + half_count * channels;
      if (THREAD < half_count * channels && other < NOISE_THREADS)
        {
          tallies[THREAD].total += tallies[other].total;
          tallies[THREAD].count += tallies[other].count;
        }
    }
}

/* The bends along x of a thread's samples. A run comes in two aligned loads, which keep the memory
 * far busier than single samples do. */
#define LOAD_BENDS(bends, sample_t, work_t, run)                                                   \
  if (run == 1)                                                                                    \
    bends[0] = BEND_ALONG (work_t, row, step);                                                     \
  else                                                                                             \
    {                                                                                              \
      typedef struct __attribute__ ((aligned (NOISE_RUN * sizeof (sample_t))))                     \
      {                                                                                            \
        sample_t at[NOISE_RUN];                                                                    \
      } Run;                                                                                       \
      typedef struct __attribute__ ((aligned (2 * sizeof (sample_t))))                             \
      {                                                                                            \
        sample_t at[2];                                                                            \
      } Pair;                                                                                      \
      Run head = *(GLOBAL const Run *) row;                                                        \
      Pair tail = *(GLOBAL const Pair *) (row + (wanted > 2 ? NOISE_RUN : 0));                     \
      work_t line[] = { (work_t) head.at[0], (work_t) head.at[1], (work_t) head.at[2],             \
                        (work_t) head.at[3], (work_t) tail.at[0], (work_t) tail.at[1] };           \
      UNROLL                                                                                       \
      for (int j = 0; j < run; j++)                                                                \
        bends[j] = BEND_ALONG (work_t, line + j, 1);                                               \
    }                                                                                              \
  row += pitch

/* A thread walks down @run columns of samples. */
#define NOISE_COLUMNS(name, sample_t, work_t, run)                                                 \
  GROUP_KERNEL (name, NoiseParams, NOISE_THREADS, IN (sample_t, source), OUT (Tally, parts))       \
  {                                                                                                \
    GROUP_POSITION;                                                                                \
    LOCAL Tally tallies[NOISE_THREADS];                                                            \
    int step = run == 1 ? p.channels : 1, lanes = NOISE_THREADS - NOISE_THREADS % step;            \
    int column = (x % p.strips * lanes + THREAD) * run, wanted = p.area.width * step - column;     \
    int top = x / p.strips % p.bands * p.rows, rows = min (p.rows, p.area.height - top);           \
    Tally own = { 0, 0 };                                                                          \
    if (THREAD < lanes && wanted > 0)                                                              \
      {                                                                                            \
        size_t pitch = (size_t) p.source.width * step;                                             \
        GLOBAL const sample_t *row =                                                               \
            source + column                                                                        \
            + sample_index (p.source, step, p.area.x - 1, p.area.y + top - 1,                      \
                            p.area.z + x / p.strips / p.bands);                                    \
        work_t above[run], here[run], below[run];                                                  \
        u32 count = 0;                                                                             \
        LOAD_BENDS (above, sample_t, work_t, run);                                                 \
        LOAD_BENDS (here, sample_t, work_t, run);                                                  \
        _Pragma ("unroll 4") for (int i = 0; i < rows; i++)                                        \
        {                                                                                          \
          LOAD_BENDS (below, sample_t, work_t, run);                                               \
          UNROLL                                                                                   \
          for (int j = 0; j < run; j++)                                                            \
            {                                                                                      \
              work_t response = BEND (above[j], here[j], below[j]);                                \
              int counts = j < wanted && IS_FINITE (response);                                     \
              own.total += counts ? MAGNITUDE (response) : 0;                                      \
              count += counts;                                                                     \
              above[j] = here[j];                                                                  \
              here[j] = below[j];                                                                  \
            }                                                                                      \
        }                                                                                          \
        own.count = count;                                                                         \
      }                                                                                            \
    fold_group (tallies, own, step);                                                               \
    if (THREAD < step)                                                                             \
      parts[(size_t) x * step + THREAD] = tallies[THREAD];                                         \
  }

#define NOISE_KERNEL(name, sample_t, work_t)                                                       \
  NOISE_COLUMNS (name, sample_t, work_t, 1) NOISE_COLUMNS (name##_runs, sample_t, work_t, NOISE_RUN)

/* A group is a channel. */
GROUP_KERNEL (fold_parts, FoldParams, NOISE_THREADS, IN (Tally, parts), OUT (Tally, totals))
{
  GROUP_POSITION;
  LOCAL Tally tallies[NOISE_THREADS];
  Tally own = { 0, 0 };
#pragma unroll 8
  for (int i = THREAD; i < p.parts; i += NOISE_THREADS)
    {
      own.total += parts[(size_t) i * p.channels + x].total;
      own.count += parts[(size_t) i * p.channels + x].count;
    }
  fold_group (tallies, own, 1);
  if (THREAD == 0)
    totals[x] = tallies[0];
}

FOR_NOISE_KERNELS (NOISE_KERNEL)
#endif
