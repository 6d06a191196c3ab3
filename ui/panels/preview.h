/* One run of a filter for the filter panel, as the data and functions of an LbTaskKind. */
#pragma once

#include "core/tile-map.h"
#include "ops/operation.h"

/* It owns all that it points to. */
typedef struct
{
  LbOperation *operation;
  LbImage *image;
  LbTileMap *labels; /* with label: the object to filter, or NULL */
  LbLabel label;
} LbPreview;

/* Gives an LbImage. Where there is an object, it first becomes the operation's mask. */
gpointer lb_preview_compute (LbJob *job, gpointer data, GError **error);
void lb_preview_free (gpointer data);
