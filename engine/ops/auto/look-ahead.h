/* Encodes views before a dab needs them. */
#pragma once

#include "core/geometry.h"
#include "ops/job.h"

typedef struct
{
  const LbImage *image; /* as the model will get it: one time point, with the chosen channels */
  const char *range;    /* the model's, or NULL */
  LbBox area;           /* where dabs may come */
  int x, y;             /* where one is likeliest */
} LbAutoOutlook;

/* Encodes the view of that @rank, where 0 is the likeliest, unless it is cached. Returns FALSE with
 * no error past the last that is worth its place in the cache, in a volume, and where @job does
 * without the network. */
gboolean lb_auto_encode_ahead (LbJob *job, const LbAutoOutlook *outlook, guint rank,
                               GError **error);
