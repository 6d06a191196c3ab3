#include "mesher.h"

#include "analysis/maps.h"
#include "analysis/mesh.h"

/* The most voxels that the objects' box may have after striding. */
#define MOVING_BUDGET (64.0 * 64 * 64)
#define RESTING_BUDGET (320.0 * 320 * 320)

typedef struct
{
  LbTileMap *labels;
  GArray *only;
  LbGeometry geometry; /* its spacing and slices alone: the camera turns and shears */
  gboolean is_moving;
  LbBox bounds; /* a result */
} Order;

struct _LbMesher
{
  GObject parent_instance;
  Order wanted;
  gboolean is_waiting, is_busy;
  gboolean is_obsolete; /* the work under way was for another volume */
  GPtrArray *meshes;
  LbBox bounds;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (LbMesher, lb_mesher, G_TYPE_OBJECT)

LbMesher *
lb_mesher_new (void)
{
  return g_object_new (LB_TYPE_MESHER, NULL);
}

GPtrArray *
lb_mesher_get_meshes (LbMesher *self)
{
  return self->meshes;
}

LbBox
lb_mesher_get_bounds (LbMesher *self)
{
  return self->bounds;
}

static void
clear_order (Order *order)
{
  g_clear_pointer (&order->labels, lb_tile_map_unref);
  g_clear_pointer (&order->only, g_array_unref);
}

static void
free_order (gpointer data)
{
  clear_order (data);
  g_free (data);
}

static void
make_meshes (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Order *order = data;
  g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (order->labels->extent);
  lb_map_overlay (labels, order->labels, order->only);
  order->bounds = lb_tile_map_bounds (labels);
  double voxels = lb_extent_count (lb_box_extent (order->bounds));
  int stride = (int) ceil (cbrt (voxels / (order->is_moving ? MOVING_BUDGET : RESTING_BUDGET)));
  GPtrArray *meshes = lb_meshes_from_labels (labels, order->geometry.spacing, MAX (stride, 1));
  LbGeometry upright = lb_geometry_upright (&order->geometry);
  for (guint i = 0; upright.uneven != NULL && i < meshes->len; i++)
    lb_mesh_place (meshes->pdata[i], &upright);
  g_task_return_pointer (task, meshes, (GDestroyNotify) g_ptr_array_unref);
}

static void start (LbMesher *self);

static void
meshes_made (GObject *source, GAsyncResult *result, gpointer data)
{
  LbMesher *self = LB_MESHER (source);
  self->is_busy = FALSE;
  if (!self->is_obsolete)
    {
      g_clear_pointer (&self->meshes, g_ptr_array_unref);
      self->meshes = g_task_propagate_pointer (G_TASK (result), NULL);
      self->bounds = ((Order *) g_task_get_task_data (G_TASK (result)))->bounds;
      g_signal_emit (self, changed_signal, 0);
    }
  start (self);
}

static void
start (LbMesher *self)
{
  if (self->is_busy || !self->is_waiting)
    return;
  self->is_busy = TRUE;
  self->is_waiting = self->is_obsolete = FALSE;

  Order *order = g_memdup2 (&self->wanted, sizeof *order);
  lb_tile_map_ref (order->labels);
  if (order->only != NULL)
    g_array_ref (order->only);
  g_autoptr (GTask) task = g_task_new (self, NULL, meshes_made, NULL);
  g_task_set_task_data (task, order, free_order);
  g_task_run_in_thread (task, make_meshes);
}

static gboolean
is_wanted (const Order *order, const LbTileMap *labels, const LbGeometry *geometry,
           gboolean is_moving)
{
  for (int i = 0; i < 3; i++)
    if (order->geometry.spacing[i] != geometry->spacing[i])
      return FALSE;
  return order->labels != NULL && lb_extent_equal (order->labels->extent, labels->extent)
         && (is_moving || !order->is_moving) && order->geometry.uneven == geometry->uneven
         && memcmp (order->labels->tiles, labels->tiles, labels->n_tiles * sizeof (LbCell *)) == 0;
}

void
lb_mesher_request (LbMesher *self, const LbTileMap *labels, GArray *only,
                   const LbGeometry *geometry, gboolean is_moving)
{
  if (is_wanted (&self->wanted, labels, geometry, is_moving)
      && lb_label_lists_equal (self->wanted.only, only))
    return;

  clear_order (&self->wanted);
  self->wanted = (Order){ lb_tile_map_copy (labels), only ? g_array_ref (only) : NULL,
                          LB_GEOMETRY_INIT, is_moving };
  memcpy (self->wanted.geometry.spacing, geometry->spacing, sizeof geometry->spacing);
  self->wanted.geometry.uneven = geometry->uneven;
  self->is_waiting = TRUE;
  start (self);
}

void
lb_mesher_clear (LbMesher *self)
{
  clear_order (&self->wanted);
  g_clear_pointer (&self->meshes, g_ptr_array_unref);
  self->bounds = (LbBox){ 0 };
  self->is_waiting = FALSE;
  self->is_obsolete = TRUE;
}

static void
lb_mesher_finalize (GObject *object)
{
  lb_mesher_clear (LB_MESHER (object));
  G_OBJECT_CLASS (lb_mesher_parent_class)->finalize (object);
}

static void
lb_mesher_class_init (LbMesherClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_mesher_finalize;
  changed_signal = g_signal_new ("changed", LB_TYPE_MESHER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
}

static void
lb_mesher_init (LbMesher *self)
{
}
