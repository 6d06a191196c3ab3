#include "ops/auto/crop.h"

#include "ops/auto/kernels.h"

#define BYTES_PER_CELL sizeof (gint32[3])
/* Pixels settle in boxes that reach a little beyond the crop. */
#define KEPT_MARGIN 4

typedef struct
{
  LbAutoCrop *crop;
  const LbAutoLayer *layer;
  gint32 *local; /* each prompt's number in the crop, or 0 */
  gint32 *cells;
  guint32 *pixels; /* how many of each cell are covered; only for masks */
  GArray *probes;
} Rasterizing;

/* Gives a prompt its number in the crop, at the first @run of it. */
static void
add_prompt (Rasterizing *task, LbBox run, LbLabel number)
{
  const LbAutoPrompt *prompt = lb_auto_layer_get (task->layer, number);
  LbBox part = lb_box_intersect (prompt->box, lb_auto_grid_box (&task->crop->grid));
  int probes[2][3] = { { run.x, run.y, run.z },
                       { part.x + part.width / 2, part.y + part.height / 2,
                         part.z + part.depth / 2 } };

  task->local[number] = (gint32) task->crop->seed_labels->len;
  g_array_append_val (task->crop->seed_labels, prompt->label);
  g_array_append_vals (task->probes, probes, 2);
}

static void
rasterize_run (gpointer data, LbBox run, LbLabel number)
{
  Rasterizing *task = data;
  const LbAutoGrid *grid = &task->crop->grid;
  int cell = lb_auto_grid_locate (grid, run.x, run.y, run.z), factor = grid->factor[0];

  if (number != LB_LABEL_BACKGROUND && task->local[number] == 0)
    add_prompt (task, run, number);
  for (int left = run.width, room = factor - (run.x - grid->origin[0]) % factor; left > 0;
       left -= room, room = factor, cell++)
    {
      /* Where kinds share a cell, an object stroke wins: it may have no other. */
      if (number != LB_LABEL_BACKGROUND)
        task->cells[cell] = task->local[number];
      else if (task->cells[cell] == 0)
        task->cells[cell] = LB_AUTO_BACKGROUND;
      if (task->pixels != NULL)
        task->pixels[cell] += MIN (left, room);
    }
}

/* Gives up the cells that a mask covers less than half of, unless it has no others. */
static void
trim_masks (const LbAutoCrop *self, gint32 *masks, const guint32 *pixels)
{
  const int *factor = self->grid.factor;
  double half = 0.5 * factor[0] * factor[1] * factor[2];
  g_autofree guint8 *is_wide = g_new0 (guint8, self->seed_labels->len);

  for (gsize cell = 0; cell < lb_auto_grid_count (&self->grid); cell++)
    is_wide[masks[cell]] |= pixels[cell] > half;
  for (gsize cell = 0; cell < lb_auto_grid_count (&self->grid); cell++)
    if (is_wide[masks[cell]] && pixels[cell] < half)
      masks[cell] = 0;
}

static gint32 *
rasterize_layer (LbAutoCrop *self, const LbAutoLayer *layer, gboolean is_masks, GArray *probes)
{
  g_autofree guint32 *pixels = is_masks ? g_new0 (guint32, lb_auto_grid_count (&self->grid)) : NULL;
  g_autofree gint32 *local = g_new0 (gint32, layer->prompts->len);
  Rasterizing task = { self,   layer, local, g_new0 (gint32, lb_auto_grid_count (&self->grid)),
                       pixels, probes };

  lb_auto_visit_runs (layer->map, lb_auto_grid_box (&self->grid), rasterize_run, &task);
  if (is_masks)
    trim_masks (self, task.cells, pixels);
  return task.cells;
}

LbAutoCrop *
lb_auto_crop_new (LbImage *image, const LbAutoClipping *clipping, const LbAutoPrompts *prompts,
                  const LbAutoGrid *grid, LbDevice *device, GObject *cache, GError **error)
{
  if (!lb_memory_check ((double) lb_auto_grid_count (grid) * BYTES_PER_CELL, error))
    return NULL;

  LbAutoCrop *self = g_new0 (LbAutoCrop, 1);
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (int[3]));

  self->grid = *grid;
  self->seed_labels = g_array_new (FALSE, TRUE, sizeof (LbLabel));
  g_array_set_size (self->seed_labels, 1);
  memcpy (self->raster.size, grid->size, sizeof grid->size);
  memcpy (self->raster.pitch, grid->pitch, sizeof grid->pitch);
  self->raster.seeds = rasterize_layer (self, &prompts->strokes, FALSE, probes);
  if (prompts->masks.prompts->len > 1)
    {
      guint n_strokes = self->seed_labels->len;
      self->raster.masks = rasterize_layer (self, &prompts->masks, TRUE, probes);
      self->masks = self->seed_labels->len > n_strokes ? prompts->masks.map : NULL;
    }
  self->raster.n_strokes = (int) self->seed_labels->len - 1;
  self->raster.labels = (const guint32 *) self->seed_labels->data;
  self->cache = cache;
  self->samples =
      lb_auto_cache_take (cache, &(LbAutoSampling){ image, device, grid, clipping, probes });
  return self;
}

static void
gather_samples (LbAutoCrop *self, LbQueue *queue)
{
  LbAutoSamples *samples = self->samples;
  gsize bytes = lb_auto_grid_count (&self->grid) * sizeof (float);
  g_autoptr (LbBuffer) gradient = lb_queue_alloc (queue, bytes);

  samples->raw_colors = lb_queue_alloc (queue, bytes * LB_AUTO_COLORS);
  samples->colors = lb_queue_alloc (queue, bytes * LB_AUTO_COLORS);
  lb_auto_sampler_keep (
      &samples->sampler, queue,
      lb_box_grow (lb_auto_grid_box (&self->grid), KEPT_MARGIN, samples->image->info.extent));
  lb_auto_sampler_gather (&samples->sampler, queue, &self->grid, samples->raw_colors);
  LB_AUTO_LAUNCH (queue, "auto_soften", &self->grid, 0, samples->raw_colors, samples->colors);
  LB_AUTO_LAUNCH (queue, "auto_gradient", &self->grid, 0, samples->colors, gradient);
  samples->color_memory = lb_queue_fetch (queue, samples->colors);
  samples->gradient_memory = lb_queue_fetch (queue, gradient);
}

void
lb_auto_crop_sample (LbAutoCrop *self, LbQueue *queue)
{
  if (self->samples->colors == NULL)
    gather_samples (self, queue);
  self->raster.color = lb_buffer_get_host (self->samples->color_memory);
  self->raster.gradient = lb_buffer_get_host (self->samples->gradient_memory);
}

void
lb_auto_crop_free (LbAutoCrop *self)
{
  LbBuffer *buffers[] = { self->scores, self->labels, self->node_at, self->edges };

  if (self->cache != NULL && self->is_sampled)
    lb_auto_cache_put (self->cache, g_steal_pointer (&self->samples));
  g_clear_pointer (&self->samples, lb_auto_samples_free);
  for (gsize i = 0; i < G_N_ELEMENTS (buffers); i++)
    g_clear_pointer (&buffers[i], lb_buffer_unref);
  g_array_unref (self->seed_labels);
  for (int partition = 0; partition < LB_AUTO_PARTITIONS; partition++)
    lb_auto_prediction_clear (&self->predictions[partition]);
  g_free (self->raster.strokes);
  g_free (self->raster.widths);
  g_free (self->raster.seeds);
  g_free (self->raster.masks);
  g_free (self->raster.advice);
  g_free (self);
}

/* Where proposals overlap, the surest has the cell. */
static void
add_proposal (LbAutoCrop *self, const LbAutoProposal *proposal)
{
  const LbAutoGrid *grid = &self->grid;
  int low[3], high[3];
  if (!lb_auto_grid_cells (grid, proposal->sketch.box, low, high))
    return;

  LbBox cells = lb_auto_box (low, high);
  LB_AUTO_FOR_BOX (cells, x, y, z)
    {
      LbAutoAdvice *advice = &self->raster.advice[lb_auto_grid_index (grid, x, y, z)];
      float logit = lb_auto_sketch_logit (&proposal->sketch,
                                          (float) (grid->origin[0] + (x + 0.5) * grid->factor[0]),
                                          (float) (grid->origin[1] + (y + 0.5) * grid->factor[1]));

      if (logit > advice->logit)
        *advice = (LbAutoAdvice){ logit, proposal->trust, proposal->label };
    }
}

gboolean
lb_auto_crop_add_proposals (LbAutoCrop *self, GArray *proposals, GError **error)
{
  gsize count = lb_auto_grid_count (&self->grid);
  LbAutoAdvice outside = { -LB_AUTO_CERTAIN };
  if (proposals == NULL)
    return TRUE;
  if ((self->raster.advice = lb_try_new (LbAutoAdvice, count, error)) == NULL)
    return FALSE;

  for (guint i = 0; i < proposals->len; i++)
    outside.trust += g_array_index (proposals, LbAutoProposal, i).trust / (float) proposals->len;
  for (gsize cell = 0; cell < count; cell++)
    self->raster.advice[cell] = outside;
  for (guint i = 0; i < proposals->len; i++)
    add_proposal (self, &g_array_index (proposals, LbAutoProposal, i));
  return TRUE;
}

/* Superpixels have blurred the network's outline, which is as fine as the cells. */
static gboolean
restore_advice (LbAutoCrop *self, LbJob *job, GError **error)
{
  LbQueue *queue = lb_job_get_queue (job);
  gsize count = lb_auto_grid_count (&self->grid);
  g_autofree float *scores = lb_try_new (float, count, error);
  g_autofree LbLabel *labels = scores != NULL ? lb_try_new (LbLabel, count, error) : NULL;
  if (labels == NULL)
    return FALSE;

  lb_queue_read (queue, self->scores, 0, scores, count * sizeof *scores);
  lb_queue_read (queue, self->labels, 0, labels, count * sizeof *labels);
  if (!lb_job_wait (job, error))
    return FALSE;
  for (gsize cell = 0; cell < count; cell++)
    {
      const LbAutoAdvice *advice = &self->raster.advice[cell];
      if (self->raster.seeds[cell] != 0)
        continue;

      scores[cell] += advice->trust * (tanhf (advice->logit / 2) - scores[cell]);
      labels[cell] = advice->logit > 0 ? advice->label : labels[cell];
    }
  lb_queue_write (queue, self->scores, 0, scores, count * sizeof *scores);
  lb_queue_write (queue, self->labels, 0, labels, count * sizeof *labels);
  return TRUE;
}

gboolean
lb_auto_crop_predict (LbAutoCrop *self, LbJob *job, LbAutoPartitions partitions, GError **error)
{
  if (!lb_memory_check ((double) lb_auto_grid_count (&self->grid) * sizeof (float), error))
    return FALSE;
  self->is_sampled = TRUE;
  lb_auto_raster_measure (&self->raster);
  self->n_predictions = partitions.count;
  return lb_auto_ensemble_predict (self->predictions, partitions, &self->raster,
                                   self->cache != NULL ? self->samples->growths : NULL, job, error);
}

gboolean
lb_auto_crop_spread (LbAutoCrop *self, LbJob *job, GError **error)
{
  LbQueue *queue = lb_job_get_queue (job);
  gsize bytes = lb_auto_grid_count (&self->grid) * sizeof (float);
  int n_predictions = self->n_predictions;

  self->scores = lb_queue_alloc (queue, bytes);
  self->labels = lb_queue_alloc (queue, bytes);
  lb_queue_fill (queue, self->scores, 0);
  /* The first goes last, and so gives the labels and edges. */
  for (int index = n_predictions - 1; index >= 0; index--)
    {
      LbAutoPrediction *prediction = &self->predictions[index];
      const LbAutoGraph *graph = prediction->graph;
      g_autoptr (LbBuffer) node_at = lb_queue_send (queue, graph->node_at, bytes);
      g_autoptr (LbBuffer) nodes =
          lb_queue_send (queue, prediction->nodes, graph->n_nodes * sizeof (AutoNode));
      g_autoptr (LbBuffer) neighbours =
          lb_queue_send (queue, graph->to, (graph->n_edges + 1) * sizeof (int));

      LB_AUTO_LAUNCH (queue, "auto_spread", &self->grid, 1 / (float) n_predictions,
                      self->samples->colors, node_at, nodes, neighbours, self->scores,
                      self->labels);
      if (index == 0)
        {
          self->node_at = g_steal_pointer (&node_at);
          self->edges =
              lb_queue_send (queue, prediction->edges, graph->n_nodes * sizeof (AutoEdge));
        }
      lb_auto_prediction_clear (prediction);
    }
  return self->raster.advice == NULL || restore_advice (self, job, error);
}
