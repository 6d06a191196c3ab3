/* The table of measurements: a row for each object and time point, in physical units. */
#pragma once

#include "analysis/region.h"
#include "core/labels.h"
#include "core/slide.h"
#include "ops/job.h"

typedef struct
{
  char *key;      /* as in CSV: "area", "mean_2" */
  char *title;    /* in the user's language, without the unit */
  int unit_power; /* 1 for a length, 2 for an area, 3 for a volume, else 0 */
  gboolean is_whole;
} LbColumn;

typedef struct
{
  LbLabel label;
  int time_point; /* from 0 */
  /* One for each column. NaN where there is none: the mean of an object that is all NaN, say. */
  double values[];
} LbMeasurement;

typedef struct
{
  /* Of LbColumn: the shape, the intensities, and last the diameters. The object's number,
   * name and time point are not among them. */
  GArray *columns;
  GPtrArray *rows; /* of LbMeasurement, by time point, then by number */
  int n_time_points;
  char unit[16];
} LbMeasurements;

/* Measures one map of labels for each time point; a NULL map has no objects, but one at least must
 * be given. @image gives the columns of intensities and may be NULL; map i lies on its time point
 * i.
 * @geometry defaults to the image's. @job may be NULL. */
LbMeasurements *lb_measure (LbTileMap *const *labels, int n_time_points, LbImage *image,
                            const LbGeometry *geometry, LbJob *job, GError **error);
/* The same for a slide's LbFootprints, each at its own scale. @whole is the slide's size and
 * geometry. @slide gives the intensities of one @channel or all, and may be NULL. */
LbMeasurements *lb_measure_footprints (const GPtrArray *footprints, const LbImageInfo *whole,
                                       LbSlide *slide, int channel, LbJob *job, GError **error);
/* Turns what was measured on @portion into the whole image's places, pixels and sums. */
void lb_measurements_place (LbMeasurements *self, LbPortion portion, const LbGeometry *whole);
void lb_measurements_free (LbMeasurements *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbMeasurements, lb_measurements_free)

/* As the table has it: NaN where no value is finite. @image is one time point. */
double lb_region_mean (const LbRegion *region, const LbImage *image, int channel);
