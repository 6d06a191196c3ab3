/* Builds a zip archive in memory. Entries have a fixed date, so the same content gives the same
 * file. Errors give the cause alone. */
#pragma once

#include "core/common.h"

#include <stdio.h>

/* Levels of compression; zlib's others lie between the last two. */
#define LB_ZIP_STORED 0
#define LB_ZIP_FASTEST 1
#define LB_ZIP_SMALLEST 9

typedef struct _LbZipWriter LbZipWriter;

LbZipWriter *lb_zip_writer_new (GError **error);
void lb_zip_writer_free (LbZipWriter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbZipWriter, lb_zip_writer_free)

/* Keeps a reference to @content. */
gboolean lb_zip_writer_add (LbZipWriter *self, const char *name, GBytes *content, int level,
                            GError **error);
/* Writes the archive, after which @self can only be freed. @comment may be NULL, and an archive
 * without entries has none. */
gboolean lb_zip_writer_finish (LbZipWriter *self, const char *comment, FILE *file, GError **error);
