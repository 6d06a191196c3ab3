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
#define STACK_SIZE (8 << 20)

typedef struct
{
  _Alignas(64) atomic_size_t next;
  gsize end;
} Share;

/* Holds one loop at a time. */
typedef struct
{
  atomic_bool taken; /* by the caller who may write the fields below */
  LbParallelFunc func;
  gpointer data;
  gsize grain;
  int n_shares;
  Share shares[MAX_THREADS];

  _Alignas(64) atomic_uint loop; /* odd while a loop is open to workers */
  _Alignas(64) atomic_int inside;
} Lane;

enum
{
  URGENT,
  ORDINARY,
  N_LANES
};

static Lane lanes[N_LANES];

static struct
{
  atomic_int wanted;
  atomic_int started;
  atomic_int asleep;
  pthread_mutex_t lock;
  pthread_cond_t wake;
  sem_t is_ready; /* of the worker that is starting */
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER };

static _Thread_local gboolean is_urgent, is_in_loop;

static inline void
relax (void)
{
#if defined(__x86_64__)
  __builtin_ia32_pause ();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static gboolean
is_new_loop (guint loop, guint last)
{
  return loop % 2 == 1 && loop != last;
}

/* Does the thread's own share, then helps with the others'. With @last_urgent, it leaves as soon as
 * a later urgent loop opens, and returns FALSE. */
static gboolean
work (Lane *lane, int thread, const guint *last_urgent)
{
  for (int i = 0; i < lane->n_shares; i++)
    {
      Share *share = &lane->shares[(thread + i) % lane->n_shares];
      while (atomic_load_explicit (&share->next, memory_order_relaxed) < share->end)
        {
          if (last_urgent != NULL && is_new_loop (lanes[URGENT].loop, *last_urgent))
            return FALSE;
          gsize begin = atomic_fetch_add_explicit (&share->next, lane->grain, memory_order_relaxed);
          if (begin < share->end)
            lane->func (lane->data, begin, MIN (begin + lane->grain, share->end));
        }
    }
  return TRUE;
}

/* The first lane whose loop is not the @last that the worker finished there, or -1. */
static int
find_lane (const guint last[N_LANES], guint *loop)
{
  for (int lane = 0; lane < N_LANES; lane++)
    if (is_new_loop (*loop = lanes[lane].loop, last[lane]))
      return lane;
  return -1;
}

static int
await_lane (const guint last[N_LANES], gboolean spin, guint *loop)
{
  int lane;
  gint64 deadline = spin ? g_get_monotonic_time () + SPIN_MICROSECONDS : 0;
  while (g_get_monotonic_time () < deadline)
    for (int i = 0; i < 32; i++, relax ())
      if ((lane = find_lane (last, loop)) >= 0)
        return lane;

  pthread_mutex_lock (&pool.lock);
  pool.asleep++;
  while ((lane = find_lane (last, loop)) < 0)
    pthread_cond_wait (&pool.wake, &pool.lock);
  pool.asleep--;
  pthread_mutex_unlock (&pool.lock);
  return lane;
}

static void *
worker (void *data)
{
  int thread = GPOINTER_TO_INT (data);
  guint last[N_LANES] = { 0 }, loop;
  is_in_loop = TRUE;
  sem_post (&pool.is_ready);
  for (;;)
    {
      int index = await_lane (last, thread < pool.wanted, &loop);
      Lane *lane = &lanes[index];
      lane->inside++;
      if (lane->loop != loop || thread >= lane->n_shares
          || work (lane, thread, index == ORDINARY ? &last[URGENT] : NULL))
        last[index] = loop;
      lane->inside--;
    }
  return NULL;
}

/* A forked child, as Python's multiprocessing makes, has none of the workers. */
static void
forget_workers (void)
{
  pool.started = 0;
  pool.asleep = 0;
  for (Lane *lane = lanes; lane < lanes + N_LANES; lane++)
    {
      lane->inside = 0;
      lane->loop = 0;
      lane->taken = FALSE;
    }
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

  pthread_t thread;
  pthread_mutex_lock (&pool.lock);
  while (pool.started < count && lb_memory_check (STACK_SIZE, NULL)
         && pthread_create (&thread, NULL, worker, GINT_TO_POINTER (pool.started + 1)) == 0)
    {
      pthread_detach (thread);
      while (sem_wait (&pool.is_ready) != 0)
        continue;
      pool.started++;
    }
  pthread_mutex_unlock (&pool.lock);
}

void
lb_parallel_for (gsize count, gsize grain, LbParallelFunc func, gpointer data)
{
  gsize pieces = LB_CEIL_DIV (count, grain);
  int threads = (int) MIN (pieces, (gsize) lb_parallel_get_threads ());
  Lane *lane = &lanes[is_urgent ? URGENT : ORDINARY];
  if (threads <= 1 || is_in_loop || atomic_exchange (&lane->taken, TRUE))
    {
      for (gsize begin = 0; begin < count; begin += grain)
        func (data, begin, MIN (begin + grain, count));
      return;
    }

  start_workers (threads - 1);
  lane->func = func;
  lane->data = data;
  lane->grain = grain;
  lane->n_shares = threads;
  for (int i = 0; i < threads; i++)
    {
      atomic_store_explicit (&lane->shares[i].next, pieces * i / threads * grain,
                             memory_order_relaxed);
      lane->shares[i].end = MIN (pieces * (i + 1) / threads * grain, count);
    }

  lane->loop++;
  if (pool.asleep > 0)
    {
      pthread_mutex_lock (&pool.lock);
      pthread_cond_broadcast (&pool.wake);
      pthread_mutex_unlock (&pool.lock);
    }
  is_in_loop = TRUE;
  work (lane, 0, NULL);
  is_in_loop = FALSE;
  lane->loop++;

  for (int spins = 0; lane->inside > 0; spins++)
    if (spins < 2000)
      relax ();
    else
      sched_yield ();
  lane->taken = FALSE;
}

void
lb_parallel_set_urgent (gboolean urgent)
{
  is_urgent = urgent;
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
