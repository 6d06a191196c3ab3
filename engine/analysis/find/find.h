/* Find More Like These: learn what a few objects look like, then propose the others.
 *
 * Both steps take a while, so keep them off the main thread. Each reports progress from 0 to 1 to
 * its job, which may be NULL, and gives the same result every time.
 *
 * 1. Scale. The image is shrunk until a typical example is at most 22 pixels wide, or 14 in a
 *    volume, and every later length follows that width. Distances heed the pixel size, so thick
 *    slices need no care.
 * 2. Pixels. A small perceptron learns, from 24 local features, which pixels lie inside an example
 *    and which on its outline. The examples' surroundings, the rejected objects and the rest of the
 *    image teach it what is neither.
 * 3. Candidates. The image is cut up in twelve ways: at levels of that classifier and of
 *    brightness, then at necks, and along edges, valleys and likely outlines. Each cut is a tree of
 *    ever larger groups, and each group is a candidate.
 * 4. Ranking. A fitted perceptron gives the odds that a candidate is one whole object, from its
 *    shape, its outline and how it differs from the examples. One that is nearer to a rejected
 *    object than to the examples loses odds.
 * 5. Choosing. The likeliest are taken first, each unless a quarter of it is taken already. So a
 *    higher likeness only drops the last proposals and changes no outline. Holes are filled, unless
 *    the examples have them too.
 *
 * Steps 2 to 5 run twice: the second time, the sure proposals teach as well.
 *
 * With no examples, a survey ranks candidates at scales a factor of three apart, bright and dark,
 * by shape and outline alone. Up to eight clear objects of the kind that recurs most then serve as
 * the examples. Objects count for more if they are large, and if they stand out from the image's
 * mean colour. Where nothing is clear, nothing is proposed.
 *
 * With the network, the image is encoded in overlapping views of at most 640², zoomed to make an
 * example about 40 pixels wide. The network is prompted once in each likely candidate, and then at
 * up to 100 places in a view whose features are like the examples' and that no good mask explains
 * yet. A third perceptron ranks its masks and the candidates together, so an object that the
 * network misreads keeps its plain outline. Where the network's masks miss even the sure
 * candidates, as among packed bacteria, its opinion counts for less or nothing. */
#pragma once

#include "core/tile-map.h"
#include "network/network.h"
#include "ops/job.h"

#include <json-glib/json-glib.h>

#define LB_DEFAULT_LIKENESS 0.5

/* What has been learnt: some hundred numbers, and no pixels. It never changes. */
typedef struct _LbFinder LbFinder;
typedef struct _LbRankers LbRankers;

typedef struct
{
  LbTileMap *labels; /* numbered from 1, the likeliest first */
  guint count;
  float likeness[]; /* of object i + 1, from 0 to 1; never rising */
} LbProposals;

/* Everything is borrowed, and only the image is needed. The maps have its size. */
typedef struct
{
  LbImage *image;            /* its first time point, flat or a volume */
  const LbTileMap *labels;   /* the objects that exist: the examples, which nothing may overlap */
  const LbTileMap *rejected; /* objects that are not wanted: neither they nor their like return */
  const LbTileMap *excluded; /* nothing is proposed where this is not 0 */
  LbNetwork *network;        /* helps in flat images, if the finder was learnt with it too */
  const LbRankers *rankers;  /* for fitting them; NULL for the built-in ones */

  /* The network takes seconds on a CPU. Meanwhile this takes interim proposals, on the working
   * thread: the plain ones while learning, and better ones while finding. */
  void (*preview) (LbProposals *proposals, gpointer data);
  gpointer preview_data;

  gboolean keeps_levels; /* it is a part of the image that was learnt from, exposed alike */
} LbSearch;

/* With no objects in @search, learns whatever recurs in the image. */
LbFinder *lb_finder_learn (const LbSearch *search, LbJob *job, GError **error);
/* Proposes objects in any image with the channels and dimensions of the one that was learnt from.
 * Nothing more is learnt from the maps of @search. */
LbProposals *lb_finder_find (const LbFinder *self, const LbSearch *search, LbJob *job,
                             GError **error);

LbFinder *lb_finder_ref (LbFinder *self);
void lb_finder_unref (LbFinder *self);
/* Whether it was learnt with the network, and so finds other objects without. */
gboolean lb_finder_uses_network (const LbFinder *self);
/* Of a typical object, in pixels; 0 where nothing was learnt. */
double lb_finder_get_diameter (const LbFinder *self);
/* The same for the image at @factor times its size. */
LbFinder *lb_finder_rescale (const LbFinder *self, double factor);
/* A finder that is read back finds exactly the same. */
JsonObject *lb_finder_to_json (const LbFinder *self);
LbFinder *lb_finder_from_json (JsonObject *object, GError **error);

/* Those with at least @likeness are the first so many. */
guint lb_proposals_count_alike (const LbProposals *self, double likeness);
/* Writes the first @count into @labels, under numbers from @first on. */
void lb_proposals_accept (const LbProposals *self, guint count, LbLabel first, LbTileMap *labels);
void lb_proposals_free (LbProposals *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbFinder, lb_finder_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbProposals, lb_proposals_free)
