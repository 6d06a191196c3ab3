/* GDCM's writer, for C. Choosing the tags is left to the caller. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct _LbGdcmItem LbGdcmItem;

/* The data set of a new file. */
LbGdcmItem *lb_gdcm_create (void);
void lb_gdcm_destroy (LbGdcmItem *root);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbGdcmItem, lb_gdcm_destroy)

/* Tags are written 0xGGGGEEEE. The value is padded as @vr asks. */
void lb_gdcm_put (LbGdcmItem *item, guint32 tag, const char *vr, gconstpointer value, gsize size);
/* Appends an item to a sequence. It is valid until the next is added to that sequence. */
LbGdcmItem *lb_gdcm_add_item (LbGdcmItem *item, guint32 tag);

/* A UID that nothing else has, to g_free(). */
char *lb_gdcm_make_uid (void);
/* Little-endian, with explicit VRs or without. */
gboolean lb_gdcm_write (LbGdcmItem *root, gboolean is_explicit, const char *path);

G_END_DECLS
