/* What the network is asked about: a stroke or a box, and all that is known of its object. */
#pragma once

#include "network/network.h"
#include "ops/auto/plan.h"

#define LB_AUTO_STROKE_POINTS 3
#define LB_AUTO_SUBJECT_POINTS 12

typedef enum
{
  LB_AUTO_SUBJECT_DAB,
  LB_AUTO_SUBJECT_STROKE,
  LB_AUTO_SUBJECT_BOX,
} LbAutoSubjectKind;

typedef struct
{
  LbAutoSubjectKind kind;
  LbLabel label;
  LbBox box;
  const LbAutoLayer *strokes;
  guint number; /* among those; 0 for a box */
  float pixels;

  const LbAutoLayer *objects; /* the quick result's, with the accepted ones */
  LbLabel object;             /* its own among those; 0 where an edit has taken it away */
  float object_pixels;

  /* In the image: its own, and then those of its siblings, the other strokes on that object. */
  LbPromptPoint points[LB_AUTO_SUBJECT_POINTS];
  int n_own_points, n_points;
} LbAutoSubject;

/* Whether the network can be asked about @request: a stroke, or a mask that is a box. */
gboolean lb_auto_is_subject (const LbAutoPrompts *prompts, const LbAutoRequest *request);
LbAutoSubject lb_auto_describe_subject (const LbAutoPrompts *prompts, const LbAutoLayer *objects,
                                        const LbAutoRequest *request);

/* The bounds of its stroke or box and its quick object together. */
LbBox lb_auto_subject_bounds (const LbAutoSubject *self);
/* What the pixel of stroke @number at @x and @y demands: 1 to be inside, -1 outside, 0 nothing. */
int lb_auto_subject_demand (const LbAutoSubject *self, int x, int y, LbLabel number);
