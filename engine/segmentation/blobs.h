/* Finding objects by a threshold or by colours, as the window and a recipe both do. */
#pragma once

#include "analysis/threshold.h"
#include "segmentation/segmentation.h"

/* Zeroed, it is an automatic threshold whose blobs are taken as they are. */
typedef struct
{
  LbThreshold threshold; /* its min_pixels and keep_whole serve colours too */
  LbOperation *classify; /* with its colours, in place of the threshold; or NULL */
  gboolean refines;      /* the segmentation's model finds each blob's edge */
  LbBox left_out;        /* blobs that reach into it, in any slice, are dropped; may be empty */
} LbBlobSearch;

/* Numbered from 1, whatever @time_point has. */
LbTileMap *lb_segmentation_propose_blobs (const LbSegmentation *self, int time_point,
                                          const LbBlobSearch *search, LbJob *job, GError **error);
/* The blobs become the labels of @time_point. There may be none. */
gboolean lb_segmentation_find_blobs (LbSegmentation *self, int time_point,
                                     const LbBlobSearch *search, LbJob *job, GError **error);
