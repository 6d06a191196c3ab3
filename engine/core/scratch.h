/* Memory that lives in a nameless temporary file, for what grows with a film's length. It is used
 * like any other, but only the pages that were touched of late stay in the process. */
#pragma once

#include "core/common.h"

typedef struct _LbScratch LbScratch;

/* Zeroed and page-aligned. NULL where the disk has no room: ordinary memory must do then. */
LbScratch *lb_scratch_new (gsize size);
gpointer lb_scratch_get_data (const LbScratch *self);
LbScratch *lb_scratch_ref (LbScratch *self);
void lb_scratch_unref (LbScratch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbScratch, lb_scratch_unref)

/* Hands the touched pages back to the system if they have become many; the next touch fetches them
 * again. It costs little, and lb_job_check() calls it: a loop over a film that has no job should.
 */
void lb_scratch_trim (void);

/* Says that this process takes its stacks as films, which it reads a time point at a time. */
void lb_scratch_expect_films (void);
/* Whether an image of this shape and size belongs in scratch. */
gboolean lb_scratch_suits (int depth, int n_time_points, gsize bytes);
