/* The process's pool of CPU threads. */
#pragma once

#include "core/common.h"

typedef void (*LbParallelFunc) (gpointer data, gsize begin, gsize end);

/* Calls @func over 0 to @count in pieces of at most @grain, and returns when all are done. Each
 * thread starts on the same share every time, so repeated passes find their data in cache. Several
 * callers share the pool, and @func may call this again: idle threads then help with that loop. */
void lb_parallel_for (gsize count, gsize grain, LbParallelFunc func, gpointer data);
/* Whether the user is waiting for this thread. Workers leave other loops to help with its own. */
void lb_parallel_set_urgent (gboolean urgent);

/* The number of threads that share a loop, the caller included; 0 sets one for each core. */
void lb_parallel_set_threads (int count);
int lb_parallel_get_threads (void);
