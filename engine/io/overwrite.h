/* The one rule for replacing a file: only one that we wrote or opened and that has not changed
 * since, unless the user says so. Naming a file as the output is saying so, unless it is an input.
 */
#pragma once

#include "core/common.h"

/* What is known of the files that some work is about to write. Zeroed, it lets none be replaced. */
typedef struct
{
  gboolean is_named;  /* the user has named them */
  gboolean is_forced; /* and lets any file go, even an input */
  GHashTable *inputs; /* from lb_inputs_add(), or NULL */
  /* The digests that the file had when we wrote or opened it, a line each; or NULL. */
  const char *digests;
} LbConsent;

/* Ask before the work, and again just before the new file takes its place. A refusal is
 * G_IO_ERROR_EXISTS, and says why; the caller adds how to insist. */
gboolean lb_consent_check (const LbConsent *self, const char *path, GError **error);

/* A set of files, however each is named. A NULL or missing @path is passed over. */
GHashTable *lb_inputs_new (void);
void lb_inputs_add (GHashTable *inputs, const char *path);
gboolean lb_inputs_contain (GHashTable *inputs, const char *path);

/* The SHA-256 of a file's content, in hex; NULL where it cannot be read. */
char *lb_file_digest (const char *path);
/* Whether the file's digest is among @digests, which may be NULL. */
gboolean lb_file_is_among (const char *path, const char *digests);

/* A file, and its digest when we last wrote or opened it. Either may be NULL. */
typedef struct
{
  char *path, *digest;
} LbKnownFile;

void lb_known_file_set (LbKnownFile *self, const char *path, const char *digest);
void lb_known_file_clear (LbKnownFile *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbKnownFile, lb_known_file_clear)
