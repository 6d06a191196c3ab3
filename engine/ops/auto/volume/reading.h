/* A second reading of the new objects, by a pass of the classifier in 3D.
 *
 * It and the carry fail in opposite ways. The classifier floods or stops short, but where it does
 * neither its surface is the finer, and only it follows an object that forks or turns back. */
#pragma once

#include "ops/auto/volume/contrast.h"
#include "ops/auto/volume/solid.h"

typedef struct _LbAutoReading LbAutoReading;

/* An object as it was carried. */
typedef struct
{
  LbLabel label;
  const LbAutoContrast *contrast;
  const LbTileMap *solid; /* NULL leaves it out */
} LbAutoDraft;

/* Each object is read from those of @marks that lie in its draft. */
LbAutoReading *lb_auto_reading_new (const LbAutoTask *task, const GArray *marks,
                                    const LbAutoDraft *drafts, guint count, GError **error);
void lb_auto_reading_free (LbAutoReading *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoReading, lb_auto_reading_free)

gboolean lb_auto_reading_advance (LbAutoReading *self, gboolean *is_done, GError **error);

/* Once it is done: replaces @solid, which is object @index, where this reading is the better. Sets
 * @is_plain where it is so clear that the network could only harm it. */
gboolean lb_auto_reading_choose (const LbAutoReading *self, guint index, const LbAutoMark *mark,
                                 const LbAutoContrast *contrast, LbTileMap **solid,
                                 gboolean *is_plain, GError **error);
