/* Writes to a sink, as it is or through gzip. */
#pragma once

#include "io/format.h"

typedef struct _LbPacker LbPacker;

LbPacker *lb_packer_new (const LbSink *sink, gboolean compresses);
void lb_packer_free (LbPacker *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbPacker, lb_packer_free)

gboolean lb_packer_write (LbPacker *self, gconstpointer data, gsize size, GError **error);
/* Writes the sink's image, with its channels interleaved or one after another, and finishes. */
gboolean lb_packer_finish (LbPacker *self, gboolean channels_apart, GError **error);
