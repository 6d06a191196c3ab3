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

/* A buffered, seekable stream for @path, which the staging owns; closing it is optional. Its
 * errors name @path. A symbolic link is followed, and an old file's permissions are kept. */
GOutputStream *lb_staging_open (LbStaging *self, const char *path, GError **error);
/* The same for libraries that want stdio. It can be read back too. Do not close it. */
FILE *lb_staging_open_file (LbStaging *self, const char *path, GError **error);
gboolean lb_staging_add (LbStaging *self, const char *path, gconstpointer data, gsize size,
                         GError **error);
/* Syncs every file to the disk, then renames them all. If one fails, the old files are back. */
gboolean lb_staging_commit (LbStaging *self, GError **error);

/* All of that for one file. */
gboolean lb_write_atomically (const char *path, gconstpointer data, gsize size, GError **error);

/* Whether @path could be written now: ask before long work, so that a typing error fails early. */
gboolean lb_check_writable (const char *path, GError **error);

/* Whether two paths lead to one file, through any links. Neither needs to exist yet. */
gboolean lb_same_file (const char *a, const char *b);
