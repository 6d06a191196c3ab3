/* Files of objects that are packed with zip or gzip. The source must be loaded. */
#pragma once

#include "io/source.h"

#include <zip.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (zip_file_t, zip_fclose)

zip_t *lb_zip_open (const LbSource *source, GError **error);
/* The name of an entry without its folders, if it has this @ending in any case; else NULL. */
char *lb_zip_match_entry (zip_t *archive, zip_uint64_t index, const char *ending);
GBytes *lb_zip_read_entry (zip_t *archive, zip_uint64_t index, const LbSource *source,
                           GError **error);
/* Whether this is the start and the end of an archive that lists such an entry. */
gboolean lb_zip_mentions (const guint8 *data, gsize size, const char *ending);

gboolean lb_is_gzip (const guint8 *data, gsize size);
/* All of the content, or its first @most bytes at least. */
GBytes *lb_gunzip (const guint8 *data, gsize size, gsize most, GError **error);
