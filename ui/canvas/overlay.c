#include "overlay.h"

#include "readout.h"
#include "scale-bar.h"

/* The most of the picture's width that its scale bar takes. */
#define SCALE_BAR_SHARE 0.25

struct _LbOverlay
{
  GdkGLContext *context;
  LbRenderer *renderer;
  LbViewport viewport;
  LbCanvasDrawing drawing; /* owns what it points to */
  LbTileMap *tinted_phi;
  LbBalance balance;
  LbScaleBar scale_bar; /* of no width for none */
  GArray *rulers;       /* or NULL */
  int time_point;
  GAsyncQueue *drawn;

  /* The tile that the main thread is asked for. */
  int tile;
  gpointer rgb;
  GError *error;
};

static LbTileMap *
copy_map (const LbTileMap *map)
{
  return map ? lb_tile_map_copy (map) : NULL;
}

LbOverlay *
lb_overlay_new (GdkDisplay *display, const LbViewport *viewport, const LbCanvasDrawing *drawing,
                gboolean has_scale_bar, GError **error)
{
  g_autoptr (GdkGLContext) context = gdk_display_create_gl_context (display, error);
  if (context == NULL || !gdk_gl_context_realize (context, error))
    return NULL;
  gdk_gl_context_make_current (context);
  LbRenderer *renderer = lb_renderer_new (error);
  gdk_gl_context_clear_current ();
  if (renderer == NULL)
    return NULL;

  LbOverlay *self = g_new (LbOverlay, 1);
  *self =
      (LbOverlay){ g_steal_pointer (&context), renderer, *viewport, .drawn = g_async_queue_new () };
  self->tinted_phi = copy_map (drawing->tints.phi);
  if (drawing->tints.second.image != NULL)
    lb_image_ref (drawing->tints.second.image);
  self->drawing = (LbCanvasDrawing){
    .image = lb_image_ref (drawing->image),
    .channel = drawing->channel,
    .contrast = drawing->contrast,
    .tints = { drawing->tints.second, .phi = self->tinted_phi,
               .phi_height = drawing->tints.phi_height },
    .phi = copy_map (drawing->phi),
    .labels = copy_map (drawing->labels),
    .sketches[LB_SKETCH_START] = copy_map (drawing->sketches[LB_SKETCH_START]),
    .sketches[LB_SKETCH_STROKES] = copy_map (drawing->sketches[LB_SKETCH_STROKES]),
    .swatches = g_array_ref (drawing->swatches),
    .default_color = drawing->default_color,
    .fill_opacity = drawing->fill_opacity,
  };
  if (drawing->contrast.balance != NULL)
    {
      self->balance = *drawing->contrast.balance;
      self->drawing.contrast.balance = &self->balance;
    }

  const LbGeometry *geometry = &drawing->image->info.geometry;
  double per_pixel = geometry->spacing[viewport->axes[0]] / lb_viewport_pixel_size (viewport, 0);
  if (has_scale_bar && !g_str_equal (geometry->unit, "px"))
    self->scale_bar =
        lb_scale_bar_fit (per_pixel, geometry->unit, SCALE_BAR_SHARE * viewport->width);
  return self;
}

void
lb_overlay_set_rulers (LbOverlay *self, GArray *rulers, int time_point)
{
  g_clear_pointer (&self->rulers, g_array_unref);
  self->rulers = g_array_ref (rulers);
  self->time_point = time_point;
}

void
lb_overlay_free (LbOverlay *self)
{
  gdk_gl_context_make_current (self->context);
  lb_renderer_free (self->renderer);
  gdk_gl_context_clear_current ();
  g_object_unref (self->context);

  lb_image_unref (self->drawing.image);
  g_clear_pointer (&self->drawing.tints.second.image, lb_image_unref);
  g_clear_pointer (&self->tinted_phi, lb_tile_map_unref);
  g_clear_pointer (&self->drawing.phi, lb_tile_map_unref);
  g_clear_pointer (&self->drawing.labels, lb_tile_map_unref);
  for (int i = 0; i < LB_N_SKETCHES; i++)
    g_clear_pointer (&self->drawing.sketches[i], lb_tile_map_unref);
  g_array_unref (self->drawing.swatches);
  g_clear_pointer (&self->rulers, g_array_unref);
  g_async_queue_unref (self->drawn);
  g_free (self);
}

static void
draw_tile (gpointer data)
{
  LbOverlay *self = data;
  gdk_gl_context_make_current (self->context);
  lb_renderer_export_tile (self->renderer, &self->viewport, &self->drawing, self->tile, self->rgb,
                           &self->error);
  gdk_gl_context_clear_current ();
  g_async_queue_push (self->drawn, self);
}

static void
paint_ruler (LbOverlay *self, const LbRuler *ruler)
{
  const LbViewport *viewport = &self->viewport;
  if (!lb_ruler_lies_in (ruler, self->time_point, viewport->slice.axis, viewport->slice.index))
    return;

  LbScreenPoint ends[2];
  for (int i = 0; i < 2; i++)
    ends[i] = lb_viewport_to_screen (viewport, (LbSlicePoint){ ruler->ends[i][viewport->axes[0]],
                                                               ruler->ends[i][viewport->axes[1]] });
  g_autofree char *text = lb_describe_ruler (ruler, &self->drawing.image->info.geometry);
  lb_ruler_paint (ends, text, self->rgb, viewport->width, viewport->height);
}

LbImage *
lb_overlay_render (LbOverlay *self, LbJob *job, GError **error)
{
  LbExtent extent = { self->viewport.width, self->viewport.height, 1 };
  LbImageInfo info = lb_image_info (extent, 3, LB_SAMPLE_UINT8);
  g_autoptr (LbImage) image = lb_image_alloc (&info, &self->rgb, error);
  int count = lb_count_export_tiles (&self->viewport);
  for (self->tile = 0; image != NULL && self->tile < count; self->tile++)
    {
      if (!lb_job_check (job, error))
        return NULL;
      lb_job_set_progress (job, (double) self->tile / count);
      g_idle_add_once (draw_tile, self);
      g_async_queue_pop (self->drawn);
      if (self->error != NULL)
        {
          g_propagate_error (error, g_steal_pointer (&self->error));
          return NULL;
        }
    }
  for (guint i = 0; image != NULL && self->rulers != NULL && i < self->rulers->len; i++)
    paint_ruler (self, &g_array_index (self->rulers, LbRuler, i));
  if (image != NULL && self->scale_bar.width > 0)
    lb_scale_bar_paint (&self->scale_bar, self->rgb, extent.width, extent.height);
  return g_steal_pointer (&image);
}
