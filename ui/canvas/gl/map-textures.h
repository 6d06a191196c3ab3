/* The host route: labels, and phi with them, reach their textures through a pixel buffer. Only the
 * tiles that changed travel, and of those only the ones in sight that have a label near them. */
#pragma once

#include "clipmap.h"

typedef enum
{
  LB_AREA_EMPTY,
  LB_AREA_SOLID,  /* deep inside one region */
  LB_AREA_BORDER, /* within a shader's reach of an outline */
} LbArea;

typedef struct
{
  LbClipmap clipmap;
  GLuint labels, phi;
  GLuint pixel_buffer;
  LbTileMap *last_labels, *last_phi;
  guint64 uploaded_blocks; /* since the start */
} LbMapTextures;

/* @phi is NULL for strokes, and NULL @labels free the textures. Returns the pixels that changed. */
LbBox lb_map_textures_update (LbMapTextures *self, const LbViewport *viewport, double least_size,
                              const LbTileMap *labels, const LbTileMap *phi);
/* Draws with the program in use. The two kinds of area never overlap. */
void lb_map_textures_draw (const LbMapTextures *self, LbArea area);
void lb_map_textures_clear (LbMapTextures *self);
