/* The direct route: a snapshot that stayed on a CUDA device is copied to textures right there. */
#pragma once

#include "clipmap.h"
#include "compute/share.h"
#include "ops/snapshot.h"

typedef enum
{
  LB_ROUTE_HOST,
  LB_ROUTE_CUDA,
} LbRoute;

/* The best route from @device to the current context for snapshots of @extent, found by sending a
 * pattern along it and reading that back. */
LbRoute lb_route_probe (LbDevice *device, LbExtent extent);
/* In words for the user. */
const char *lb_route_describe (LbRoute route);

typedef struct
{
  GLuint texture;
  LbSharedTexture *link;
} LbLinkedTexture;

typedef struct
{
  LbSnapshot *snapshot;
  LbExtent extent;
  LbLinkedTexture phi, labels;
} LbSharedTextures;

/* Takes a flat snapshot whole, unless it is there already. */
gboolean lb_shared_textures_update (LbSharedTextures *self, LbSnapshot *snapshot, LbExtent extent,
                                    GError **error);
/* Draws the part in sight, with the program in use. */
void lb_shared_textures_draw (const LbSharedTextures *self, const LbViewport *viewport,
                              double least_size);
void lb_shared_textures_clear (LbSharedTextures *self);
