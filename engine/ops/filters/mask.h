/* The part of an image that a filter is held to. */
#pragma once

#include "ops/job.h"

typedef struct
{
  LbImage *flags; /* 1 or 0 for each sample of the image; NULL where the filter takes all */
  LbBox bounds;   /* of what the filter takes, which may be nothing */
} LbMask;

/* @marks, which may be NULL, has any channels and sample type; what is not 0 is inside. */
gboolean lb_mask_init (LbMask *self, const LbImage *marks, const LbImage *image, GError **error);
void lb_mask_clear (LbMask *self);

/* An image like @input, to be filled within the mask's bounds, and with its values beyond. */
LbImage *lb_mask_start_result (const LbMask *self, const LbImage *input, GError **error);
/* Puts back the samples of @area that lie outside the mask. */
void lb_mask_restore (const LbMask *self, const LbImage *input, LbImage *result, LbBox area);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbMask, lb_mask_clear)
