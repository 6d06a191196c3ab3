/* What reading images and reading labels share. */
#pragma once

#include "io/file-reading.h"

LbImage *lb_read_path (const char *path, const char *series, gboolean wants_labels, LbJob *job,
                       GError **error);
