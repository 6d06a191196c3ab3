/* DRLSE moves one contour for all objects. This tells which object each pixel inside it is in. */
#pragma once

#include "core/tile-map.h"

/* The one object of @labels, or 0 where there are several or none. */
LbLabel lb_sole_label (const LbTileMap *labels);

typedef struct
{
  const LbTileMap *first_contour; /* has every object */
  LbLabel sole;                   /* its lb_sole_label() */
  const LbTileMap *earlier;       /* labels that a pixel keeps for as long as it is inside */
  /* These may be NULL. The phi that earlier was made for saves the work where it is unchanged; with
   * the edge map, objects that have merged part along the edge between them. */
  const LbTileMap *earlier_phi, *edges;
} LbNumberingBasis;

/* Labels for @phi: a new pixel takes the number that reaches it first through the inside. */
LbTileMap *lb_number_inside (const LbTileMap *phi, LbNumberingBasis basis, GError **error);
