/* A small picture by which to know an image. */
#pragma once

#include "ops/job.h"

/* 8-bit RGB that fits @size by @size, from the middle slice of the first time point. An image too
 * large to be read for a glance is an error. */
LbImage *lb_read_thumbnail (const char *path, int size, LbJob *job, GError **error);
