/* The inside of LbFinder. */
#pragma once

#include "analysis/find/appearance.h"
#include "analysis/find/find.h"
#include "analysis/find/ranking.h"

/* Nothing but floats, so that one table stores it all. */
struct _LbFinder
{
  float channels, dimensions, sample_type; /* of the image that it was learnt from */
  LbLevels levels;
  float diameter; /* of a typical object, in the finest pixel side; 0 where nothing was learnt */
  float classifier[LB_PIXEL_CLASSIFIER_SIZE];
  LbReference reference;
  float uses_network;
  LbAppearance appearance;
};

LbFinder *lb_finder_new (void);
/* @search's rankers, or the built-in ones. */
const LbRankers *lb_search_rankers (const LbSearch *search);
gboolean lb_search_check (const LbSearch *search, GError **error);
/* A plane of the image's size, set wherever nothing may be proposed. */
guint8 *lb_search_mark_taken (const LbSearch *search, GError **error);
/* Such a plane, as it falls on @space's grid. */
guint8 *lb_taken_on_grid (const guint8 *taken, const LbScaleSpace *space, GError **error);
