#include "slide-layers.h"

void
lb_slide_layers_clear (LbSlideLayers *self)
{
  for (int i = 0; i < LB_N_SLIDE_PICTURES; i++)
    g_clear_pointer (&self->pictures[i], lb_picture_layer_free);
  lb_map_textures_clear (&self->objects);
  *self = (LbSlideLayers){ 0 };
}

gboolean
lb_slide_layers_update (LbSlideLayers *self, const LbViewport *viewport,
                        const LbSlideDrawing *drawing, int channel, double least_size,
                        gint64 deadline)
{
  if (viewport->portion.scale == 0)
    {
      if (self->pictures[0] != NULL)
        lb_slide_layers_clear (self);
      return FALSE;
    }

  /* A picture that a later one hides is neither uploaded nor drawn, and one that is left over from
   * much nearer would cost more than it shows. */
  LbPortion seen = lb_viewport_get_seen (viewport);
  gboolean has_changed = FALSE, is_covered = FALSE;
  for (int i = LB_N_SLIDE_PICTURES; i-- > 0;)
    {
      const LbPlacedImage *picture = &drawing->pictures[i];
      gboolean shows = picture->image != NULL && !is_covered
                       && 4 * picture->portion.scale >= seen.scale
                       && !lb_box_is_empty (lb_box_intersect (picture->portion.box, seen.box));
      has_changed |= shows != self->shows[i];
      self->shows[i] = shows;
      self->pictures[i] = self->pictures[i] ? self->pictures[i] : lb_picture_layer_new ();
      if (!shows)
        continue;

      LbViewport own = lb_viewport_of_portion (viewport, picture->portion);
      has_changed |= !lb_box_is_empty (
          lb_picture_layer_update (self->pictures[i], &own, picture->image, channel, deadline));
      is_covered = lb_box_contains (picture->portion.box, seen.box);
    }

  LbViewport own =
      drawing->objects ? lb_viewport_of_portion (viewport, drawing->objects_portion) : *viewport;
  has_changed |= drawing->objects != NULL
                 && !lb_portion_equal (own.portion, self->objects.clipmap.viewport.portion);
  return !lb_box_is_empty (
             lb_map_textures_update (&self->objects, &own, least_size, drawing->objects, NULL))
         || has_changed;
}

gboolean
lb_slide_layers_have_drafts (const LbSlideLayers *self)
{
  for (int i = 0; i < LB_N_SLIDE_PICTURES; i++)
    if (self->shows[i] && lb_picture_layer_has_drafts (self->pictures[i]))
      return TRUE;
  return FALSE;
}

gboolean
lb_slide_layers_draw (LbSlideLayers *self, LbContrast contrast, GError **error)
{
  for (int i = 0; i < LB_N_SLIDE_PICTURES; i++)
    if (self->shows[i] && !lb_picture_layer_draw (self->pictures[i], contrast, error))
      return FALSE;
  return TRUE;
}
