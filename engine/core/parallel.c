/* A level-set step lasts microseconds, which is less than waking a thread takes. So workers spin
 * for a moment between loops, and a caller never waits for one that has not yet joined in. */
#include "core/parallel.h"

#include "core/memory.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>

#define MAX_THREADS 256
#define SPIN_MICROSECONDS 150
/* A worker whose last wait was shorter than this spins that long, as a stroke's loops come so. */
#define LONG_SPIN_MICROSECONDS 1500
#define STACK_SIZE (8 << 20)

/* A set of lanes, with a bit for each. */
typedef guint64 Lanes;

typedef struct
{
  _Alignas(64) atomic_size_t next;
  gsize end;
} Share;

/* Holds one loop at a time. Only the caller who has taken it writes its fields. */
typedef struct
{
  LbParallelFunc func;
  gpointer data;
  gsize grain;
  gboolean is_urgent;
  _Atomic Lanes outer; /* the loops that this one is called from */
  int n_shares;
  _Alignas(64) atomic_int guests;
  Share shares[MAX_THREADS];
} Lane;

static Lane lanes[8 * sizeof (Lanes)];

static struct
{
  _Alignas(64) _Atomic Lanes open[2]; /* those with pieces left, by whether they are urgent */
  _Alignas(64) _Atomic Lanes taken;
  _Alignas(64) atomic_int wanted;
  atomic_int started;
  atomic_int asleep;
  pthread_mutex_t lock;
  pthread_cond_t wake;
  sem_t is_ready; /* of the worker that is starting */
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER };

static _Thread_local struct
{
  int number; /* 0 unless it is a worker */
  gboolean is_urgent;
  const Lane *lane; /* whose piece it is doing, or NULL */
} thread;

static inline void
relax (void)
{
#if defined(__x86_64__)
  __builtin_ia32_pause ();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static Lanes
bit_of (const Lane *lane)
{
  return (Lanes) 1 << (lane - lanes);
}

static Lane *
first_of (Lanes set)
{
  return &lanes[__builtin_ctzll (set)];
}

static Lanes
open_lanes (void)
{
  return pool.open[TRUE] | pool.open[FALSE];
}

/* Does the thread's own share, helps with the others', and closes the lane. With @yields, it leaves
 * as soon as an urgent loop opens. */
static void
work (Lane *lane, gboolean yields)
{
  const Lane *outer = thread.lane;

  thread.lane = lane;
  for (int i = 0; i < lane->n_shares; i++)
    {
      Share *share = &lane->shares[(thread.number + i) % lane->n_shares];
      while (atomic_load_explicit (&share->next, memory_order_relaxed) < share->end)
        {
          if (yields && pool.open[TRUE] != 0)
            {
              thread.lane = outer;
              return;
            }
          gsize begin = atomic_fetch_add_explicit (&share->next, lane->grain, memory_order_relaxed);
          if (begin < share->end)
            lane->func (lane->data, begin, MIN (begin + lane->grain, share->end));
        }
    }
  thread.lane = outer;
  if (pool.open[lane->is_urgent] & bit_of (lane))
    pool.open[lane->is_urgent] &= ~bit_of (lane);
}

/* Helps with @lane if it is still open, and called from all of @outer. A lane that has a guest is
 * not given up, so its fields hold still. */
static void
visit (Lane *lane, Lanes outer)
{
  lane->guests++;
  if ((open_lanes () & bit_of (lane)) && (lane->outer & outer) == outer)
    work (lane, outer == 0 && !lane->is_urgent);
  lane->guests--;
}

/* The urgent lanes, or else the others, or none for a worker that is not wanted. */
static Lanes
find_work (void)
{
  Lanes urgent = pool.open[TRUE];
  return thread.number >= pool.wanted ? 0 : urgent != 0 ? urgent : pool.open[FALSE];
}

static Lanes
await_work (gint64 *last_wait)
{
  Lanes found = 0;
  gint64 began = g_get_monotonic_time (), waited = 0;
  gint64 most = *last_wait < LONG_SPIN_MICROSECONDS ? LONG_SPIN_MICROSECONDS : SPIN_MICROSECONDS;

  for (; found == 0 && waited < most && thread.number < pool.wanted;
       waited = g_get_monotonic_time () - began)
    {
      if (waited >= SPIN_MICROSECONDS)
        sched_yield ();
      for (int i = 0; i < 32 && (found = find_work ()) == 0; i++)
        relax ();
    }
  if (found == 0)
    {
      pthread_mutex_lock (&pool.lock);
      pool.asleep++;
      while ((found = find_work ()) == 0)
        pthread_cond_wait (&pool.wake, &pool.lock);
      pool.asleep--;
      pthread_mutex_unlock (&pool.lock);
    }
  *last_wait = g_get_monotonic_time () - began;
  return found;
}

static void *
worker (void *data)
{
  thread.number = GPOINTER_TO_INT (data);
  sem_post (&pool.is_ready);
  for (gint64 last_wait = G_MAXINT64;;)
    visit (first_of (await_work (&last_wait)), 0);
  return NULL;
}

/* A forked child, as Python's multiprocessing makes, has none of the workers. */
static void
forget_workers (void)
{
  pool.started = 0;
  pool.asleep = 0;
  pool.open[FALSE] = pool.open[TRUE] = pool.taken = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (lanes); i++)
    lanes[i].guests = 0;
  pthread_mutex_init (&pool.lock, NULL);
  pthread_cond_init (&pool.wake, NULL);
  sem_init (&pool.is_ready, FALSE, 0);
}

__attribute__ ((constructor)) static void
watch_forks (void)
{
  sem_init (&pool.is_ready, FALSE, 0);
  pthread_atfork (NULL, NULL, forget_workers);
}

/* Under a limit on memory or processes some may not start. The others then take their shares.
 * A thread's own variables are allocated at their first use, and their lack ends the process, so
 * each gets them while there is room. */
static void
start_workers (int count)
{
  if (pool.started >= count)
    return;

  pthread_t started;
  pthread_mutex_lock (&pool.lock);
  while (pool.started < count && lb_memory_check (STACK_SIZE, NULL)
         && pthread_create (&started, NULL, worker, GINT_TO_POINTER (pool.started + 1)) == 0)
    {
      pthread_detach (started);
      while (sem_wait (&pool.is_ready) != 0)
        continue;
      pool.started++;
    }
  pthread_mutex_unlock (&pool.lock);
}

/* NULL where all are taken. */
static Lane *
take_lane (void)
{
  for (Lanes taken = pool.taken; ~taken != 0;)
    if (atomic_compare_exchange_weak (&pool.taken, &taken, taken | bit_of (first_of (~taken))))
      return first_of (~taken);
  return NULL;
}

/* Meanwhile it helps with the loops that they call, and with no other, which might take long. */
static void
await_guests (Lane *lane)
{
  for (int spins = 0; lane->guests > 0; spins++)
    {
      for (Lanes open = open_lanes (); open != 0; open &= open - 1)
        if (first_of (open)->outer & bit_of (lane))
          {
            visit (first_of (open), bit_of (lane));
            spins = 0;
          }
      if (spins < 2000)
        relax ();
      else
        sched_yield ();
    }
}

void
lb_parallel_for (gsize count, gsize grain, LbParallelFunc func, gpointer data)
{
  gsize pieces = LB_CEIL_DIV (count, grain);
  int threads = (int) MIN (pieces, (gsize) lb_parallel_get_threads ());
  const Lane *outer = thread.lane;
  Lane *lane = threads > 1 ? take_lane () : NULL;
  if (lane == NULL)
    {
      for (gsize begin = 0; begin < count; begin += grain)
        func (data, begin, MIN (begin + grain, count));
      return;
    }

  start_workers ((outer != NULL ? pool.wanted : threads) - 1);
  lane->func = func;
  lane->data = data;
  lane->grain = grain;
  lane->is_urgent = outer != NULL ? outer->is_urgent : thread.is_urgent;
  lane->outer = outer != NULL ? outer->outer | bit_of (outer) : 0;
  lane->n_shares = threads;
  for (int i = 0; i < threads; i++)
    {
      atomic_store_explicit (&lane->shares[i].next, pieces * i / threads * grain,
                             memory_order_relaxed);
      lane->shares[i].end = MIN (pieces * (i + 1) / threads * grain, count);
    }

  pool.open[lane->is_urgent] |= bit_of (lane);
  if (pool.asleep > 0)
    {
      pthread_mutex_lock (&pool.lock);
      pthread_cond_broadcast (&pool.wake);
      pthread_mutex_unlock (&pool.lock);
    }
  work (lane, FALSE);
  await_guests (lane);
  pool.taken &= ~bit_of (lane);
}

void
lb_parallel_set_urgent (gboolean urgent)
{
  thread.is_urgent = urgent != FALSE;
}

void
lb_parallel_set_threads (int count)
{
  /* The affinity mask, not the machine's size: containers and batch queues grant only some cores.
   */
  cpu_set_t allowed;
  if (count <= 0)
    count = sched_getaffinity (0, sizeof allowed, &allowed) == 0 ? CPU_COUNT (&allowed)
                                                                 : (int) g_get_num_processors ();
  pool.wanted = MIN (count, MAX_THREADS);
}

int
lb_parallel_get_threads (void)
{
  if (pool.wanted == 0)
    lb_parallel_set_threads (0);
  return pool.wanted;
}
