/* Writing files so that a failure, or a crash, leaves no partial file and spoils no old one. */
#pragma once

#include "core/common.h"

#include <stdio.h>

/* Files that wait under hidden names beside their targets, to take their places together. */
typedef struct _LbStaging LbStaging;

LbStaging *lb_staging_new (void);
/* Removes whatever was not committed. */
void lb_staging_free (LbStaging *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbStaging, lb_staging_free)

/* A file for @path, which can be read back too; the staging closes it. A symbolic link is followed,
 * and an old file's permissions are kept. Whether an old file may go is for io/overwrite.h to say.
 */
FILE *lb_staging_open_file (LbStaging *self, const char *path, GError **error);
gboolean lb_staging_add (LbStaging *self, const char *path, gconstpointer data, gsize size,
                         GError **error);
/* What lb_file_digest() will give for @path once it is committed; NULL where that is unknown. */
char *lb_staging_digest (LbStaging *self, const char *path);
/* Syncs every file to the disk, then renames them all. If one fails, the old files are back. */
gboolean lb_staging_commit (LbStaging *self, GError **error);

/* All of that for one file. */
gboolean lb_write_atomically (const char *path, gconstpointer data, gsize size, GError **error);

/* Whether @path could be written now: ask before long work, so that a typing error fails early. */
gboolean lb_check_writable (const char *path, GError **error);

/* Removes the hidden files that a program left in @folder when it was killed in mid-commit. */
void lb_remove_leftovers (const char *folder);

/* Whether two paths lead to one file, through any links. Neither needs to exist yet. */
gboolean lb_same_file (const char *a, const char *b);
