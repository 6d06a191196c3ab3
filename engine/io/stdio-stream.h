/* A seekable GOutputStream over a FILE that someone else closes. Its errors name the path. */
#pragma once

#include "core/common.h"

#include <stdio.h>

#define LB_TYPE_STDIO_STREAM (lb_stdio_stream_get_type ())
G_DECLARE_FINAL_TYPE (LbStdioStream, lb_stdio_stream, LB, STDIO_STREAM, GOutputStream)

GOutputStream *lb_stdio_stream_new (FILE *file, const char *path);
