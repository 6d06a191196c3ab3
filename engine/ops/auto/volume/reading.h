/* A second reading of a carried object, in 3D.
 *
 * The carry sees one slice at a time, so its surface is stepped, leaks where one slice misleads it,
 * and misses what forks or turns back. This reading weighs the whole surface at once. */
#pragma once

#include "ops/auto/volume/carry.h"

/* Sets @solid, or leaves it NULL where the carry's own outlines are to stand. Sets @is_plain where
 * the object is so clear that the network could only harm it. */
gboolean lb_auto_read_in_3d (const LbAutoTarget *target, const LbAutoCarry *carry,
                             LbTileMap **solid, gboolean *is_plain, GError **error);
