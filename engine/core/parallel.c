/* A level-set step lasts microseconds, which is less than waking a thread takes. So workers spin
 * for a moment between loops, and a caller never waits for one that has not yet joined in. */
#include "core/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define MAX_THREADS 256
#define SPIN_MICROSECONDS 150

typedef struct
{
  _Alignas(64) atomic_size_t next;
  gsize end;
} Share;

static struct
{
  atomic_int wanted;
  atomic_bool taken; /* by the caller who may write the fields below */
  int started;

  LbParallelFunc func;
  gpointer data;
  gsize grain;
  int n_shares;
  Share shares[MAX_THREADS];

  _Alignas(64) atomic_uint loop; /* odd while a loop is open to workers */
  _Alignas(64) atomic_int inside;
  atomic_int asleep;
  pthread_mutex_t lock;
  pthread_cond_t wake;
} pool = { .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER };

static inline void
relax (void)
{
#if defined(__x86_64__)
  __builtin_ia32_pause ();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

/* Does the thread's own share, then helps with the others'. */
static void
work (int thread)
{
  for (int i = 0; i < pool.n_shares; i++)
    {
      Share *share = &pool.shares[(thread + i) % pool.n_shares];
      while (atomic_load_explicit (&share->next, memory_order_relaxed) < share->end)
        {
          gsize begin = atomic_fetch_add_explicit (&share->next, pool.grain, memory_order_relaxed);
          if (begin < share->end)
            pool.func (pool.data, begin, MIN (begin + pool.grain, share->end));
        }
    }
}

static gboolean
is_new_loop (guint loop, guint last)
{
  return loop % 2 == 1 && loop != last;
}

static guint
await_loop (guint last, gboolean spin)
{
  guint loop;
  gint64 deadline = spin ? g_get_monotonic_time () + SPIN_MICROSECONDS : 0;
  while (g_get_monotonic_time () < deadline)
    for (int i = 0; i < 32; i++, relax ())
      if (is_new_loop (loop = pool.loop, last))
        return loop;

  pthread_mutex_lock (&pool.lock);
  pool.asleep++;
  while (!is_new_loop (loop = pool.loop, last))
    pthread_cond_wait (&pool.wake, &pool.lock);
  pool.asleep--;
  pthread_mutex_unlock (&pool.lock);
  return loop;
}

static void *
worker (void *data)
{
  int thread = GPOINTER_TO_INT (data);
  for (guint loop = 0;;)
    {
      loop = await_loop (loop, thread < pool.wanted);
      pool.inside++;
      if (pool.loop == loop && thread < pool.n_shares)
        work (thread);
      pool.inside--;
    }
  return NULL;
}

/* A forked child, as Python's multiprocessing makes, has none of the workers. */
static void
forget_workers (void)
{
  pool.started = 0;
  pool.inside = 0;
  pool.asleep = 0;
  pool.loop = 0;
  pool.taken = FALSE;
  pthread_mutex_init (&pool.lock, NULL);
  pthread_cond_init (&pool.wake, NULL);
}

__attribute__ ((constructor)) static void
watch_forks (void)
{
  pthread_atfork (NULL, NULL, forget_workers);
}

/* Under a limit on memory or processes some may not start. The others then take their shares. */
static void
start_workers (int count)
{
  pthread_t thread;
  while (pool.started < count
         && pthread_create (&thread, NULL, worker, GINT_TO_POINTER (pool.started + 1)) == 0)
    {
      pthread_detach (thread);
      pool.started++;
    }
}

void
lb_parallel_for (gsize count, gsize grain, LbParallelFunc func, gpointer data)
{
  gsize pieces = LB_CEIL_DIV (count, grain);
  int threads = (int) MIN (pieces, (gsize) lb_parallel_get_threads ());
  if (threads <= 1 || atomic_exchange (&pool.taken, TRUE))
    {
      for (gsize begin = 0; begin < count; begin += grain)
        func (data, begin, MIN (begin + grain, count));
      return;
    }

  start_workers (threads - 1);
  pool.func = func;
  pool.data = data;
  pool.grain = grain;
  pool.n_shares = threads;
  for (int i = 0; i < threads; i++)
    {
      atomic_store_explicit (&pool.shares[i].next, pieces * i / threads * grain,
                             memory_order_relaxed);
      pool.shares[i].end = MIN (pieces * (i + 1) / threads * grain, count);
    }

  pool.loop++;
  if (pool.asleep > 0)
    {
      pthread_mutex_lock (&pool.lock);
      pthread_cond_broadcast (&pool.wake);
      pthread_mutex_unlock (&pool.lock);
    }
  work (0);
  pool.loop++;

  for (int spins = 0; pool.inside > 0; spins++)
    if (spins < 2000)
      relax ();
    else
      sched_yield ();
  pool.taken = FALSE;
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
