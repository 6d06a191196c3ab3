#include "mosaic.h"

/* In the view's units. */
#define TILE_SIDE 128

void
lb_mosaic_clear (LbMosaic *self)
{
  g_clear_pointer (&self->tiles, g_ptr_array_unref);
  *self = (LbMosaic){ 0 };
}

static int
count_tiles (const LbMosaic *self)
{
  return LB_CEIL_DIV (self->width, TILE_SIDE) * LB_CEIL_DIV (self->height, TILE_SIDE);
}

/* In units of which @density make one of the view's. */
static LbBox
tile_box (const LbMosaic *self, int tile, int density)
{
  int columns = LB_CEIL_DIV (self->width, TILE_SIDE);
  int x = tile % columns * TILE_SIDE, y = tile / columns * TILE_SIDE;
  int width = MIN (TILE_SIDE, self->width - x), height = MIN (TILE_SIDE, self->height - y);
  return (LbBox){ x * density, y * density, 0, width * density, height * density, 1 };
}

/* A Cairo node, since GTK 4.8 would convert a texture in memory too, pixel by pixel. */
static GskRenderNode *
read_tile (const LbMosaic *self, int tile, LbRenderer *renderer)
{
  LbBox pixels = tile_box (self, tile, self->density), place = tile_box (self, tile, 1);
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, pixels.width, pixels.height);
  if (cairo_surface_status (surface) == CAIRO_STATUS_SUCCESS)
    lb_renderer_read (renderer, pixels, (guint32 *) cairo_image_surface_get_data (surface));
  cairo_surface_mark_dirty (surface);
  cairo_surface_set_device_scale (surface, self->density, self->density);

  GskRenderNode *node =
      gsk_cairo_node_new (&GRAPHENE_RECT_INIT (place.x, place.y, place.width, place.height));
  cairo_t *cairo = gsk_cairo_node_get_draw_context (node);
  cairo_set_source_surface (cairo, surface, place.x, place.y);
  cairo_paint (cairo);
  cairo_destroy (cairo);
  cairo_surface_destroy (surface);
  return node;
}

void
lb_mosaic_update (LbMosaic *self, LbRenderer *renderer, const LbViewport *viewport, LbBox damage)
{
  if (self->width != viewport->width || self->height != viewport->height
      || self->density != viewport->density)
    {
      lb_mosaic_clear (self);
      *self = (LbMosaic){ g_ptr_array_new_with_free_func ((GDestroyNotify) gsk_render_node_unref),
                          viewport->width, viewport->height, viewport->density };
    }

  for (int i = 0; i < count_tiles (self); i++)
    {
      LbBox box = tile_box (self, i, self->density);
      if (i == (int) self->tiles->len)
        g_ptr_array_add (self->tiles, read_tile (self, i, renderer));
      else if (!lb_box_is_empty (lb_box_intersect (box, damage)))
        {
          gsk_render_node_unref (self->tiles->pdata[i]);
          self->tiles->pdata[i] = read_tile (self, i, renderer);
        }
    }
}

void
lb_mosaic_snapshot (const LbMosaic *self, GtkSnapshot *snapshot)
{
  for (int i = 0; i < count_tiles (self); i++)
    gtk_snapshot_append_node (snapshot, self->tiles->pdata[i]);
}
