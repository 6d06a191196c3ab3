#include "ops/frame.h"

LbFrame *
lb_frame_new (void)
{
  return g_atomic_rc_box_new0 (LbFrame);
}

LbFrame *
lb_frame_ref (LbFrame *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_frame (gpointer data)
{
  LbFrame *self = data;
  g_clear_pointer (&self->phi, lb_tile_map_unref);
  g_clear_pointer (&self->labels, lb_tile_map_unref);
  g_clear_pointer (&self->device_phi, lb_buffer_unref);
  g_clear_pointer (&self->device_labels, lb_buffer_unref);
}

void
lb_frame_unref (LbFrame *self)
{
  g_atomic_rc_box_release_full (self, clear_frame);
}
