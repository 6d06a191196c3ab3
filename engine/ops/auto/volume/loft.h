/* Makes a solid from outlines on some of its slices. */
#pragma once

#include "ops/auto/volume/solid.h"

/* An outline on one slice. */
typedef struct
{
  int place;
  LbAutoField depth; /* see lb_auto_field_depth(); no cells where the object has ended */
  float scale;       /* pixels of the finest axis to a unit of depth */
} LbAutoSection;

void lb_auto_solid_draw (LbTileMap *self, int axis, const LbAutoSection *section);
/* Fills in the slices along @axis after @from, up to and with @to, by blending their outlines. */
void lb_auto_solid_loft (LbTileMap *self, int axis, const LbAutoSection *from,
                         const LbAutoSection *to);
