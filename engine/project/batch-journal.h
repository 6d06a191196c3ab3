/* What a batch has found on a slide so far, so that it can go on from the tile where it stopped.
 * The file only grows, and an entry that is cut short or damaged counts for nothing, nor do the
 * later. */
#pragma once

#include "segmentation/slide-finding.h"

typedef struct _LbBatchJournal LbBatchJournal;

/* Gives @search what the file at @path has, if it was begun with the same @fingerprint, and has it
 * note each further tile. A journal that cannot be written costs only that. */
LbBatchJournal *lb_batch_journal_open (const char *path, const char *fingerprint, LbExtent whole,
                                       LbSlideSearch *search);
void lb_batch_journal_close (LbBatchJournal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbBatchJournal, lb_batch_journal_close)
