#include "ops/auto/patch.h"

#include "ops/auto/kernels.h"
#include "ops/auto/opinion.h"

typedef struct
{
  LbAutoPatch *patch;
  const LbAutoLayer *layer;
  gint32 *local; /* each mark's number in the window, or 0 */
  gint32 *cells;
  GArray *probes;
} Rasterizing;

static void
rasterize_pixel (gpointer data, int x, int y, int z, LbLabel number)
{
  Rasterizing *task = data;
  gint32 *cell = &task->cells[lb_auto_grid_locate (&task->patch->grid, x, y, z)];

  /* Where kinds share a cell, an object stroke wins: it may have no other. */
  if (number == LB_LABEL_BACKGROUND)
    {
      *cell = *cell == 0 ? LB_AUTO_BACKGROUND : *cell;
      return;
    }
  if (task->local[number] == 0)
    {
      const LbAutoMark *mark = lb_auto_layer_get (task->layer, number);
      LbBox part = lb_box_intersect (mark->box, lb_auto_grid_box (&task->patch->grid));
      int probes[2][3] = {
        { x, y, z }, { part.x + part.width / 2, part.y + part.height / 2, part.z + part.depth / 2 }
      };

      task->local[number] = (gint32) task->patch->labels_of_marks->len;
      g_array_append_val (task->patch->labels_of_marks, mark->label);
      g_array_append_vals (task->probes, probes, 2);
    }
  *cell = task->local[number];
}

static gint32 *
rasterize_layer (LbAutoPatch *self, const LbAutoLayer *layer, GArray *probes)
{
  g_autofree gint32 *local = g_new0 (gint32, layer->marks->len);
  Rasterizing task = { self, layer, local, g_new0 (gint32, lb_auto_grid_count (&self->grid)),
                       probes };

  lb_auto_visit (layer->map, lb_auto_grid_box (&self->grid), rasterize_pixel, &task);
  return task.cells;
}

LbAutoPatch *
lb_auto_patch_new (LbJob *job, const LbImage *image, const LbAutoMarks *marks,
                   const LbAutoGrid *window, GError **error)
{
  g_autoptr (LbAutoPatch) self = g_new0 (LbAutoPatch, 1);
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (int[3]));
  LbQueue *queue = lb_job_get_queue (job);
  gsize bytes = lb_auto_grid_count (window) * sizeof (float);

  self->grid = *window;
  self->labels_of_marks = g_array_new (FALSE, TRUE, sizeof (LbLabel));
  g_array_set_size (self->labels_of_marks, 1);
  memcpy (self->raster.size, window->size, sizeof window->size);
  memcpy (self->raster.pitch, window->pitch, sizeof window->pitch);
  self->raster.marks = rasterize_layer (self, &marks->strokes, probes);
  if (marks->pieces.marks->len > 1)
    self->raster.start = rasterize_layer (self, &marks->pieces, probes);
  self->raster.n_strokes = (int) self->labels_of_marks->len - 1;
  self->raster.labels = (const guint32 *) self->labels_of_marks->data;
  self->raster.color = g_malloc (bytes * LB_AUTO_COLORS);
  self->raster.gradient = g_malloc (bytes);

  lb_auto_sampler_init (&self->sampler, queue, image, lb_auto_grid_box (window), probes);
  self->raw_colors = lb_queue_alloc (queue, bytes * LB_AUTO_COLORS);
  lb_auto_sampler_gather (&self->sampler, queue, window, self->raw_colors);
  self->colors = lb_queue_alloc_for (queue, self->raster.color, bytes * LB_AUTO_COLORS);
  g_autoptr (LbBuffer) gradient = lb_queue_alloc_for (queue, self->raster.gradient, bytes);
  LB_AUTO_LAUNCH (queue, "auto_soften", window, 0, self->raw_colors, self->colors);
  LB_AUTO_LAUNCH (queue, "auto_gradient", window, 0, self->colors, gradient);
  lb_queue_read (queue, self->colors, 0, self->raster.color, bytes * LB_AUTO_COLORS);
  lb_queue_read (queue, gradient, 0, self->raster.gradient, bytes);
  return lb_job_wait (job, error) ? g_steal_pointer (&self) : NULL;
}

void
lb_auto_patch_free (LbAutoPatch *self)
{
  LbBuffer *buffers[] = { self->raw_colors, self->colors,  self->beliefs,
                          self->labels,     self->node_at, self->edges };

  for (gsize i = 0; i < G_N_ELEMENTS (buffers); i++)
    g_clear_pointer (&buffers[i], lb_buffer_unref);
  lb_auto_sampler_clear (&self->sampler);
  g_array_unref (self->labels_of_marks);
  g_free (self->raster.color);
  g_free (self->raster.gradient);
  g_free (self->raster.marks);
  g_free (self->raster.start);
  g_free (self);
}

static LbBuffer *
send (LbQueue *queue, gconstpointer host, gsize size)
{
  LbBuffer *buffer = lb_queue_alloc (queue, size);

  lb_queue_write (queue, buffer, 0, host, size);
  return buffer;
}

gboolean
lb_auto_patch_judge (LbAutoPatch *self, LbJob *job, int n_opinions, GError **error)
{
  LbQueue *queue = lb_job_get_queue (job);
  gsize bytes = lb_auto_grid_count (&self->grid) * sizeof (float);
  LbAutoOpinion opinions[LB_AUTO_LAYOUTS];

  lb_auto_opinions_form (opinions, n_opinions, &self->raster);
  self->beliefs = lb_queue_alloc (queue, bytes);
  self->labels = lb_queue_alloc (queue, bytes);
  lb_queue_fill (queue, self->beliefs, 0);
  /* The first layout goes last, and so gives the labels and edges. */
  for (int layout = n_opinions - 1; layout >= 0; layout--)
    {
      LbAutoOpinion *opinion = &opinions[layout];
      const LbAutoGraph *graph = opinion->graph;
      g_autoptr (LbBuffer) node_at = send (queue, graph->node_at, bytes);
      g_autoptr (LbBuffer) nodes = send (queue, opinion->nodes, graph->n_nodes * sizeof (AutoNode));
      g_autoptr (LbBuffer) neighbours =
          send (queue, graph->to, (graph->n_edges + 1) * sizeof (int));

      LB_AUTO_LAUNCH (queue, "auto_spread", &self->grid, 1 / (float) n_opinions, self->colors,
                      node_at, nodes, neighbours, self->beliefs, self->labels);
      if (layout == 0)
        {
          self->node_at = g_steal_pointer (&node_at);
          self->edges = send (queue, opinion->edges, graph->n_nodes * sizeof (AutoEdge));
        }
      lb_auto_opinion_clear (opinion);
    }
  return lb_job_wait (job, error);
}
