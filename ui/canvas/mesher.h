/* Keeps meshes in step with a volume's labels. It makes them on another thread, one set at a time,
 * and skips the labels that came and went meanwhile.
 *
 * Signals:
 *   "changed" ()   there are new meshes */
#pragma once

#include "core/tile-map.h"

#define LB_TYPE_MESHER (lb_mesher_get_type ())
G_DECLARE_FINAL_TYPE (LbMesher, lb_mesher, LB, MESHER, GObject)

LbMesher *lb_mesher_new (void);
/* Cheap where nothing has changed. Labels that are moving get coarser meshes, sooner. Unless
 * @only, a GArray of LbLabel, is NULL, the other objects get none. */
void lb_mesher_request (LbMesher *self, const LbTileMap *labels, GArray *only,
                        const LbGeometry *geometry, gboolean is_moving);
void lb_mesher_clear (LbMesher *self);

/* Of LbMesh; NULL before the first. */
GPtrArray *lb_mesher_get_meshes (LbMesher *self);
/* The voxels that they enclose. */
LbBox lb_mesher_get_bounds (LbMesher *self);
