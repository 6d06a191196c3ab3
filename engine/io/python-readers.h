/* CZI, ND2, LIF, DM3, DM4, MRC and OME-Zarr are read by the field's Python libraries. These live in
 * an environment of their own, which is installed only when the user asks for it. */
#pragma once

#include "ops/job.h"

/* About what the environment takes on disk. */
#define LB_PYTHON_READERS_BYTES 300e6

/* Whether the file or folder is of one of these formats. */
gboolean lb_needs_python_readers (const char *path);

/* $LEVELBRUSH_READERS_DIR, or a folder among the user's data. */
char *lb_python_readers_folder (void);
gboolean lb_python_readers_installed (void);
/* Downloads them with pip, unless they are there and work. @job, which may be NULL, gets progress
 * and can cancel. Processes that install at once take turns. */
gboolean lb_python_readers_install (LbJob *job, GError **error);

/* The environment's interpreter. */
char *lb_python_readers_interpreter (void);
