/* Regions joined, marked in planes of bytes and moved between grids. */
#pragma once

#include "analysis/float-box.h"

LbRegion *lb_region_duplicate (const LbRegion *region);
/* A new region with the pixels of two that do not overlap. */
LbRegion *lb_region_join (const LbRegion *first, const LbRegion *second);
/* Sets a byte for each pixel of @region, in a plane of @extent. */
void lb_region_mark (const LbRegion *region, LbExtent extent, guint8 *plane, guint8 value);
/* That of the disc or ball of so many @pixels. */
double lb_equivalent_diameter (double pixels, const double steps[3], int dimensions);
/* @region of one grid on another that covers the same image. It may come out empty. */
LbRegion *lb_region_regrid (const LbRegion *region, LbExtent from, LbExtent to, GError **error);
/* How many pixels of @region are set in @plane. */
guint64 lb_region_count_marked (const LbRegion *region, LbExtent extent, const guint8 *plane);
/* The value between pixels, whose centres are the whole numbers. The border repeats. */
float lb_float_box_interpolate (const LbFloatBox *self, const double at[3]);
