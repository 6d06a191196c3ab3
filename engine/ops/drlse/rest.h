/* Tells when a contour has come to rest.
 *
 * Phi never stops changing: the contour creeps for thousands of steps, and on weak edges it
 * trembles. So each square of the image is watched for a net gain or loss of area. */
#pragma once

#include "core/geometry.h"
#include "drlse/params.h"

typedef struct _LbRest LbRest;

LbRest *lb_rest_new (LbExtent image, GError **error);
void lb_rest_free (LbRest *self);

/* Give it every survey. Returns FALSE where phi is no longer finite. */
gboolean lb_rest_record (LbRest *self, const DrlseSummary *summaries);
/* Whether any square has got anywhere since it last did. Ask at regular counts of steps. */
gboolean lb_rest_find_progress (LbRest *self);
/* Roughly the area over the perimeter of the smallest objects, or their volume over their surface;
 * infinite where there is no contour. A small one beside a much larger one is left to smallest.h.
 */
double lb_rest_find_least_thickness (LbRest *self);
