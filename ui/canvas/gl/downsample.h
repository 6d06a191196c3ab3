/* Reduces the pixels of a slice to the texels of a clipmap's block. */
#pragma once

#include "clipmap.h"

/* Doubles become floats, which is all that OpenGL has. */
LbSampleType lb_texel_sample_type (LbSampleType type);

/* Fills every @components-th sample of @block with the mean of @channel over each texel. A draft
 * takes one pixel for each. NaN becomes the lowest value, and nothing is infinite. */
void lb_downsample_image (const LbClipmap *clipmap, LbBox texels, const LbImage *image, int channel,
                          gboolean is_draft, int components, gpointer block);

/* Takes the cell in the middle of each texel. With @keep_thin, a texel whose middle is 0 takes any
 * label close by, so that a thin stroke stays whole. */
void lb_downsample_map (const LbClipmap *clipmap, LbBox texels, const LbTileMap *map,
                        gboolean keep_thin, LbCell *block);
