/* Changes to a segmentation that need no model. All spare locked objects. */
#pragma once

#include "analysis/edit.h"
#include "core/range.h"
#include "segmentation/segmentation.h"

/* Replaces the working image, at every time point, by @filter's result. @filter is kept. */
gboolean lb_segmentation_apply_filter (LbSegmentation *self, LbOperation *filter, LbJob *job,
                                       GError **error);

/* Gives the objects @from to @into at every time point; an @into of 0 deletes them. */
void lb_segmentation_relabel (LbSegmentation *self, const GArray *from, LbLabel into);
/* Makes the objects of @found new ones, but for any that overlap what the time point has. */
void lb_segmentation_add_objects (LbSegmentation *self, int time_point, const LbTileMap *found);
/* Takes @labels as painted, erased or cut by hand: see LB_MAP_DRAWN. */
void lb_segmentation_adopt_drawn (LbSegmentation *self, int time_point, LbTileMap *labels);
/* Removes the strokes and labels of a time point. */
void lb_segmentation_clear (LbSegmentation *self, int time_point);

typedef enum
{
  LB_EDIT_FILL_HOLES,
  LB_EDIT_DROP_SPECKS, /* parts of fewer than @amount pixels */
  LB_EDIT_GROW,        /* by @amount pixels, like the next two */
  LB_EDIT_SHRINK,
  LB_EDIT_SMOOTH,
  LB_EDIT_SEPARATE,    /* into its blobs, touching ones too, as a threshold parts them */
  LB_EDIT_INTERPOLATE, /* between labelled slices; @amount is the axis */
  LB_EDIT_CLOSE,       /* by @amount pixels, like the next */
  LB_EDIT_OPEN,
  LB_EDIT_KEEP_LARGEST, /* of each object's pieces */
  LB_EDIT_SPLIT,        /* each piece but the largest becomes an object, the next largest first */
} LbEdit;

/* These three act on the present time point. They fail where they would change nothing, since the
 * user should hear why. A @label of 0 edits every object. */
gboolean lb_segmentation_edit_labels (LbSegmentation *self, LbEdit edit, LbLabel label,
                                      double amount, GError **error);
/* Parts what the line crosses, in a slice across @axis, into separate objects. Hidden ones are
 * spared too. */
gboolean lb_segmentation_cut (LbSegmentation *self, int axis, const LbCutPoint ends[2],
                              GError **error);
/* Gives @label the unlabelled pixels in @range, of the channel in use. Unless @box is empty, only
 * those inside it. */
gboolean lb_segmentation_fill_range (LbSegmentation *self, LbLabel label, LbRange range, LbBox box,
                                     GError **error);

/* Deletes, at every time point, the objects that are not among @labels. */
void lb_segmentation_keep_objects (LbSegmentation *self, const GArray *labels);
