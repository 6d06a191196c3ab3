/* A bit for each of the 256³ colours: 2 MB, built once, and shared by any threads and devices. */
#pragma once

#include "ops/job.h"

typedef struct _LbColorTable LbColorTable;

/* Marks the colours within @tolerance, in each channel, of a pixel of @colors (8-bit RGB). */
LbColorTable *lb_color_table_new (LbImage *colors, int tolerance, GError **error);
LbColorTable *lb_color_table_ref (LbColorTable *self);
void lb_color_table_unref (LbColorTable *self);
gboolean lb_color_table_is_for (const LbColorTable *self, const LbImage *colors, int tolerance);

/* The table on the job's device. The first job to ask sends it there, out of its own memory. */
LbBuffer *lb_color_table_get_buffer (LbColorTable *self, LbJob *job, GError **error);

/* Writes 255 or 0 for each of @count pixels of three bytes. */
gboolean lb_color_table_apply (LbColorTable *self, LbJob *job, const guint8 *pixels, guint8 *mask,
                               gsize count, GError **error);

/* The table for the parameters that a "classify" operation has now, which it keeps. */
LbColorTable *lb_classify_get_table (LbOperation *classify, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbColorTable, lb_color_table_unref)
