/* One of the network's masks for a subject, and the traits by which it is rated. */
#pragma once

#include "ops/auto/sketch.h"
#include "ops/auto/subject.h"
#include "ops/auto/view.h"

/* Shares and logarithms, all of about unit size. Fit the ranker again after any change. */
typedef enum
{
  /* How it was asked for. */
  LB_TRAIT_OF_DAB,
  LB_TRAIT_OF_BOX,
  LB_TRAIT_FIRST_MASK,
  LB_TRAIT_QUICK_BOX,
  LB_TRAIT_MENDED,
  /* What the network thinks of it. */
  LB_TRAIT_EXPECTED_OVERLAP,
  LB_TRAIT_STABILITY,
  LB_TRAIT_BLUR,
  LB_TRAIT_LOOSE_SHARE,
  /* How it suits its view. */
  LB_TRAIT_CELLS,
  LB_TRAIT_CUT,
  /* How it suits the user's marks. */
  LB_TRAIT_MISSED,
  LB_TRAIT_MISSED_SIBLINGS,
  LB_TRAIT_CROSSED,
  LB_TRAIT_SIZE_TO_STROKE,
  LB_TRAIT_DEPTH_OF_STROKE,
  LB_TRAIT_OFF_CENTRE,
  LB_TRAIT_BOX_FIT,
  /* How it suits the quick result. */
  LB_TRAIT_QUICK_OVERLAP,
  LB_TRAIT_IN_QUICK,
  LB_TRAIT_HOLDS_QUICK,
  LB_TRAIT_IN_OTHERS,
  /* Its shape, and the image under it. */
  LB_TRAIT_ELLIPSE_FILL,
  LB_TRAIT_RAGGEDNESS,
  LB_TRAIT_EDGE,
  LB_TRAIT_WEAK_EDGE,
  LB_TRAIT_CONTRAST,
  /* How it stands among the others. */
  LB_TRAIT_CONSENSUS,
  LB_TRAIT_ECHO,
  LB_TRAIT_RELATIVE_SIZE,
  LB_N_TRAITS,
} LbAutoTrait;

typedef struct
{
  LbAutoSketch sketch; /* owns its logits; its box is the view's */
  const LbAutoView *view;
  int prompt; /* the same for the masks of one answer */
  LbBox bounds;
  float pixels;
  float traits[LB_N_TRAITS];
  float rating; /* a logit: only differences count */
} LbAutoCandidate;

void lb_auto_candidate_clear (LbAutoCandidate *self);

/* Takes away the pieces that do not hang on @subject, and sets the bounds, the pixels and the
 * traits that it has on its own. Returns FALSE where nothing is left. */
gboolean lb_auto_candidate_measure (LbAutoCandidate *self, const LbAutoSubject *subject,
                                    LbExtent extent);
/* Their intersection over their union. */
float lb_auto_candidate_overlap (const LbAutoCandidate *a, const LbAutoCandidate *b);
