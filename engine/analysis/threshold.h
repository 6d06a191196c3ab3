/* Seeds without painting: a threshold, then one seed for each blob, so that touching ones part. */
#pragma once

#include "core/tile-map.h"
#include "ops/job.h"

typedef enum
{
  LB_POLARITY_AUTO, /* the objects are what differs from the image's border */
  LB_POLARITY_BRIGHT,
  LB_POLARITY_DARK,
} LbPolarity;

/* Zeroed, everything is automatic. */
typedef struct
{
  LbPolarity polarity;
  gboolean has_level;
  double level;        /* in the image's values; several channels count by their mean */
  guint64 min_pixels;  /* smaller blobs are dropped; 0 judges by the typical blob */
  gboolean keep_whole; /* leave touching blobs as one, and holes open */
} LbThreshold;

/* The blobs of the first time point as labels, numbered from 1. There may be none. @job may be
 * NULL. */
LbTileMap *lb_threshold_blobs (LbImage *image, const LbThreshold *settings, LbJob *job,
                               GError **error);

/* Strokes for a model to refine @blobs from: one in the core of each, and background strokes well
 * clear of them all. @spacing may be NULL. */
LbTileMap *lb_strokes_from_blobs (const LbTileMap *blobs, const double *spacing);
