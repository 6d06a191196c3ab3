/* The host's part in the schedule of live tiles, which drlse/params.h lays out. */
#pragma once

#include "core/tile-map.h"
#include "drlse/params.h"

/* Starts @schedule afresh at @pass, with what @phi's own tiles reach; with all, where it is NULL.
 */
void lb_drlse_schedule_start (int *schedule, DrlsePass pass, gboolean is_for_cpu,
                              const LbTileMap *phi);

/* Sorts the live tiles, so that each thread meets those still in its cache. Returns their count. */
int lb_drlse_schedule_sort (int *schedule, DrlsePass pass);
