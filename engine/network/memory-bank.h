/* Carries one object through the slices of a stack or the time points of a film, by the network's
 * memory of what it looked like.
 *
 * Give it the views in order, all encoded at one size. One thread uses a bank at a time, and a call
 * that fails or is cancelled leaves it as it was. */
#pragma once

#include "network/network.h"

/* The first mask stays, and of the others the latest. */
#define LB_MEMORY_BANK_MAX_MASKS 4

typedef struct _LbMemoryBank LbMemoryBank;

/* It attends to the masks that it was given and to its own last @recent answers, each of which
 * costs time; the network was trained with 6, and takes no more. Fails for a network that was saved
 * without its memory layers. */
LbMemoryBank *lb_memory_bank_new (LbNetwork *network, int recent, GError **error);
void lb_memory_bank_free (LbMemoryBank *self);

/* The object as the user outlined or corrected it in the next view. @mask has a value for each of
 * the view's pixels: 1 inside and 0 outside. */
gboolean lb_memory_bank_add_mask (LbMemoryBank *self, LbEncoding *encoding, const float *mask,
                                  GCancellable *cancellable, GError **error);
/* The same for an outline that was found earlier, which counts as one of its own answers. */
gboolean lb_memory_bank_add_answer (LbMemoryBank *self, LbEncoding *encoding, const float *mask,
                                    GCancellable *cancellable, GError **error);
/* Finds the object in the next view, and remembers mask @best of the prediction, which is for
 * g_free(). Unless its object score is positive, the object has ended or is hidden. */
LbPrediction *lb_memory_bank_follow (LbMemoryBank *self, LbEncoding *encoding, int *best,
                                     GCancellable *cancellable, GError **error);
/* Goes back to the last mask that it was given, to set out in the other direction. */
void lb_memory_bank_rewind (LbMemoryBank *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbMemoryBank, lb_memory_bank_free)
