/* What reading images and reading labels share. */
#pragma once

#include "io/format.h"

LbImage *lb_read_path (const char *path, const char *series, gboolean wants_labels, LbJob *job,
                       GError **error);
LbImage *lb_read_bytes (GBytes *bytes, gboolean wants_labels, GError **error);
