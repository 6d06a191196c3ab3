#include "ops/snapshot.h"

LbSnapshot *
lb_snapshot_new (void)
{
  return g_atomic_rc_box_new0 (LbSnapshot);
}

LbSnapshot *
lb_snapshot_ref (LbSnapshot *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_snapshot (gpointer data)
{
  LbSnapshot *self = data;
  g_clear_pointer (&self->phi, lb_tile_map_unref);
  g_clear_pointer (&self->labels, lb_tile_map_unref);
  g_clear_pointer (&self->device_phi, lb_buffer_unref);
  g_clear_pointer (&self->device_labels, lb_buffer_unref);
}

void
lb_snapshot_unref (LbSnapshot *self)
{
  g_atomic_rc_box_release_full (self, clear_snapshot);
}
