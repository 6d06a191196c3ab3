/* From one file to the reader of the format that its content has. Errors name the file. */
#pragma once

#include "io/format.h"

/* @request is a source that is not open yet. */
LbImage *lb_read_file (const LbSource *request, GError **error);
LbImage *lb_read_bytes (GBytes *bytes, gboolean wants_labels, LbJob *job, GError **error);
GPtrArray *lb_list_file (const char *path, LbJob *job, GError **error);
