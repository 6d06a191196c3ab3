/* The objects of a slide: a GPtrArray of LbFootprint by rising number, one for each. A list that
 * history or another thread can see is never changed. */
#pragma once

#include "analysis/footprint.h"

GPtrArray *lb_footprints_new (void);
/* Takes @footprint, whose number is above all the others. It may be NULL. */
void lb_footprints_append (GPtrArray *self, LbFootprint *footprint);
/* NULL where there is none. */
const LbFootprint *lb_footprints_find (const GPtrArray *self, LbLabel label);
/* With @more added to the objects of their numbers, or as new ones. */
GPtrArray *lb_footprints_merge (const GPtrArray *self, const GPtrArray *more);
/* The memory that @self holds and @other does not. */
gsize lb_footprints_bytes_beyond (const GPtrArray *self, const GPtrArray *other);

/* Those whose boxes reach into @box, with the largest first: the order to paint them in, so that
 * a nucleus shows in its gland. The array borrows them. */
GPtrArray *lb_footprints_near (const GPtrArray *self, LbBox box);
/* Paints such an array, in its order, as the labels of @portion. */
LbTileMap *lb_footprints_paint (const GPtrArray *near, LbPortion portion, LbCover cover,
                                GError **error);

/* docs/projects.md describes the bytes. */
GBytes *lb_footprints_encode (const GPtrArray *self, GError **error);
/* Takes any bytes. Every object must lie in a slide of the size @whole. */
GPtrArray *lb_footprints_decode (GBytes *bytes, LbExtent whole, GError **error);
