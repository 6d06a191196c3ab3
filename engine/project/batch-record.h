/* What a batch remembers, in a hidden folder among its results: for each finished image a record of
 * what went into it and of its rows, and for each file written a note of its content.
 *
 * A note is written before its file takes its place, and a record after. So a batch that is killed
 * at any moment still knows its own files, and can go on from the records. */
#pragma once

#include "analysis/table.h"
#include "io/atomic-file.h"

/* Makes the hidden folder, and tidies up after a run that was killed. */
gboolean lb_batch_records_open (const char *folder, GError **error);
/* Waits until no other program has this lock on the folder. Close the descriptor, unless it is -1.
 */
int lb_batch_records_lock (const char *folder);

/* Digests of all that goes into one image's results. */
typedef struct
{
  char *present;
  char *of_version_1; /* as release 1.0 would have taken it */
} LbFingerprint;

void lb_fingerprint_clear (LbFingerprint *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbFingerprint, lb_fingerprint_clear)

/* The rows that a run with this fingerprint left for @stem, or NULL. */
LbTable *lb_batch_recall (const char *folder, const char *stem, const LbFingerprint *fingerprint);
/* Add it to @staging after the outputs. */
gboolean lb_batch_stage_record (const char *folder, const char *stem,
                                const LbFingerprint *fingerprint, const LbTable *table,
                                LbStaging *staging, GError **error);
/* Where the journal of a slide lies while it is being searched. */
char *lb_batch_name_journal (const char *folder, const char *stem);
/* So that the other parts of a batch do not wait for an image that has failed. */
void lb_batch_record_failure (const char *folder, const char *stem,
                              const LbFingerprint *fingerprint);
gboolean lb_batch_recall_failure (const char *folder, const char *stem,
                                  const LbFingerprint *fingerprint);

/* Notes @paths, which wait in @staging and end with NULL, as the batch's own. */
gboolean lb_batch_note_written (const char *folder, LbStaging *staging, const char *const *paths,
                                GError **error);
/* The digests that batches have given the file, for an LbConsent; NULL if none wrote it. */
char *lb_batch_read_note (const char *folder, const char *path);
/* The same for a file that is about to be replaced: an output of @stem, or with NULL, the table.
 * This also knows the files of release 1.0, which noted images alone. */
char *lb_batch_claim (const char *folder, const char *stem, const char *path);
