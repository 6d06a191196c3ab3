#include "ops/drlse/grid.h"

#include "ops/drlse/schedule.h"

#define LIST_PASSES (4 * DRLSE_PHASES)
/* A front disturbs the plateau ahead of it, which gives a tile enough warning. */
#define WAKE_MARGIN 2
#define SQUARE_BYTES (sizeof (DrlseSummary) + sizeof (DrlseSamples))
#define CELLS_IN_TRANSFER (1 << 20)

typedef struct
{
  LbStepper stepper;
  LbJob *job;
  LbQueue *queue;
  LbDrlsePlan plan;
  LbDrlseRules rules;
  LbExtent squares;

  LbBuffer *phi[2], *edges; /* a pass reads phi[phase % 2] and writes the other */
  LbBuffer *schedule, *touched, *summaries, *samples;
  LbBuffer *report; /* pinned: copies of the summaries, the samples and the count of live tiles */
  int phase;
  LbLaunchList *list;
  guint8 *unread; /* for each square: it has changed since the host's copy was made */
  int *host_schedule;
  float *transfer; /* for a box on its way to or from a tile map */
} Grid;

static LbExtent
count_squares (LbExtent extent)
{
  return (LbExtent){ LB_CEIL_DIV (extent.width, DRLSE_SQUARE),
                     LB_CEIL_DIV (extent.height, DRLSE_SQUARE), extent.depth };
}

static LbExtent
get_extent (const Grid *self)
{
  return (LbExtent){ self->plan.layout.width, self->plan.layout.height, self->plan.layout.depth };
}

gboolean
lb_drlse_grid_fits (LbJob *job, LbExtent extent, LbDrlseLoad load)
{
  LbQueue *queue = lb_job_get_queue (job);
  const LbDeviceTraits *traits = lb_queue_get_traits (queue);
  DrlseLayout layout = lb_drlse_plan (traits, extent, load).layout;
  gsize field = lb_drlse_field_bytes (layout);
  gsize lists = (DRLSE_SCHEDULE_SIZE (layout) + layout.tiles) * sizeof (int)
                + lb_extent_count (count_squares (extent)) * SQUARE_BYTES;
  return field <= traits->max_buffer_size && 3 * field + lists <= lb_queue_get_room (queue);
}

static DrlsePass
describe_pass (const Grid *self, int phase, int steps)
{
  int margin = self->rules.near_tolerance > 0 ? WAKE_MARGIN : self->plan.layout.halo;
  return (DrlsePass){ self->plan.layout,
                      self->rules.forces,
                      steps,
                      phase % DRLSE_PHASES,
                      self->plan.may_sleep,
                      self->rules.near_tolerance * (float) steps,
                      self->rules.far_tolerance * (float) steps,
                      margin };
}

static LbLaunch
describe_launch (const Grid *self, const DrlsePass *pass)
{
  return (LbLaunch){ self->plan.program,
                     "drlse_step",
                     { self->plan.groups, 1, 1 },
                     self->plan.group_size,
                     { self->phi[pass->phase % 2], self->phi[1 - pass->phase % 2], self->edges,
                       self->schedule, self->touched },
                     LB_PARAMS (*pass),
                     .may_start_early = TRUE };
}

static gboolean
is_on_host (const Grid *self)
{
  return lb_queue_get_traits (self->queue)->is_host;
}

static void
launch_pass (Grid *self, int steps)
{
  DrlsePass pass = describe_pass (self, self->phase, steps);
  LbLaunch launch = describe_launch (self, &pass);
  if (is_on_host (self) && pass.may_sleep)
    {
      int count = lb_drlse_schedule_sort (lb_buffer_get_host (self->schedule), pass);
      launch.extent.width = MAX (count, 1);
    }
  lb_queue_launch (self->queue, &launch);
  self->phase = (self->phase + 1) % DRLSE_PHASES;
}

static void
launch_steps (Grid *self, int steps)
{
  int list_steps = LIST_PASSES * self->plan.steps;
  while (steps > 0)
    if (self->list != NULL && self->phase == 0 && steps >= list_steps)
      {
        lb_queue_replay (self->queue, self->list);
        steps -= list_steps;
      }
    else
      {
        launch_pass (self, MIN (steps, self->plan.steps));
        steps -= self->plan.steps;
      }
}

static void
record_list (Grid *self)
{
  g_clear_pointer (&self->list, lb_launch_list_free);
  if (is_on_host (self) || !lb_queue_wait (self->queue, NULL))
    return;

  self->list = lb_launch_list_new ();
  for (int i = 0; i < LIST_PASSES; i++)
    {
      DrlsePass pass = describe_pass (self, i, self->plan.steps);
      LbLaunch launch = describe_launch (self, &pass);
      lb_launch_list_add (self->list, &launch);
    }
  lb_queue_prepare_list (self->queue, self->list);
}

static gboolean
survey (Grid *self, GError **error)
{
  DrlsePass pass = describe_pass (self, self->phase, 0);
  LbLaunch launch = { "drlse",
                      "drlse_survey",
                      self->squares,
                      DRLSE_SURVEY_THREADS,
                      { self->phi[self->phase % 2], self->touched, self->summaries, self->samples },
                      LB_PARAMS (pass) };
  if (is_on_host (self))
    {
      launch.extent.width = 1;
      launch.group_size = 0;
    }
  lb_queue_launch (self->queue, &launch);

  gsize count = lb_extent_count (self->squares), size = count * sizeof (DrlseSummary);
  if (pass.may_sleep)
    {
      lb_queue_fill (self->queue, self->touched, 0);
      lb_queue_copy (self->queue, self->report, size, self->samples, 0,
                     count * sizeof (DrlseSamples));
      lb_queue_copy (self->queue, self->report, count * SQUARE_BYTES, self->schedule,
                     DRLSE_COUNT (self->phase) * sizeof (int), sizeof (int));
    }
  lb_queue_copy (self->queue, self->report, 0, self->summaries, 0, size);
  if (!lb_job_wait (self->job, error))
    return FALSE;

  for (gsize i = 0; i < count; i++)
    self->unread[i] |= self->stepper.summaries[i].is_fresh;
  self->stepper.is_asleep = pass.may_sleep && *(const int *) (self->stepper.samples + count) == 0;
  return TRUE;
}

static gboolean
grid_step (LbStepper *stepper, int steps, GError **error)
{
  launch_steps ((Grid *) stepper, steps);
  return survey ((Grid *) stepper, error);
}

static void
wake (Grid *self, const LbTileMap *phi)
{
  DrlsePass pass = describe_pass (self, self->phase, 0);
  lb_drlse_schedule_start (self->host_schedule, pass, is_on_host (self), phi);
  lb_queue_write (self->queue, self->schedule, 0, self->host_schedule,
                  DRLSE_SCHEDULE_SIZE (pass.layout) * sizeof (int));
}

static void
grid_set_rules (LbStepper *stepper, LbDrlseRules rules, gboolean wakes)
{
  Grid *self = (Grid *) stepper;
  self->rules = rules;
  if (wakes || self->plan.may_sleep)
    record_list (self);
  if (wakes)
    wake (self, NULL);
}

/* Finds the next few rows of squares with a marked one, and the box around those. */
static gboolean
next_marked_box (const LbTileMap *map, const guint8 *marks, int *square, LbBox *box)
{
  *box = (LbBox){ 0 };
  for (; *square < map->n_tiles; ++*square)
    if (marks[*square])
      {
        LbBox own = lb_tile_map_tile_box (map, *square), joined = lb_box_union (*box, own);
        gboolean is_apart = own.z != box->z || own.y > box->y + box->height
                            || lb_extent_count (lb_box_extent (joined)) > CELLS_IN_TRANSFER;
        if (is_apart && !lb_box_is_empty (*box))
          break;
        *box = joined;
      }
  return !lb_box_is_empty (*box);
}

/* @box lies in one slice, or is as high as the image. */
static LbRows
rows_of (const Grid *self, LbBox box)
{
  DrlseLayout layout = self->plan.layout;
  gsize first = DRLSE_LEAD + ((gsize) box.z * layout.height + box.y) * layout.pitch + box.x;
  return (LbRows){ first * sizeof (float), layout.pitch * sizeof (float),
                   box.width * sizeof (float), box.width * sizeof (float),
                   (gsize) box.height * box.depth };
}

static void
write_phi (Grid *self, const LbTileMap *phi)
{
  float *cells = self->transfer;
  guint8 *marks = self->unread;
  for (int i = 0; i < phi->n_tiles; i++)
    marks[i] = phi->tiles[i] != NULL;

  lb_queue_fill (self->queue, self->phi[0], phi->fill.label);
  lb_queue_fill (self->queue, self->phi[1], phi->fill.label);
  LbBox box;
  for (int square = 0; next_marked_box (phi, marks, &square, &box);)
    {
      lb_tile_map_read (phi, box, cells);
      lb_queue_write_rows (self->queue, self->phi[0], rows_of (self, box), cells);
    }
  memset (self->unread, 0, phi->n_tiles);
}

static gboolean
grid_read (LbStepper *stepper, LbTileMap **phi, GError **error)
{
  Grid *self = (Grid *) stepper;
  g_autoptr (LbTileMap) old = *phi;
  *phi = lb_tile_map_copy (old);

  float *cells = self->transfer;
  LbBox box;
  for (int square = 0; next_marked_box (old, self->unread, &square, &box);)
    {
      lb_queue_read_rows (self->queue, self->phi[self->phase % 2], rows_of (self, box), cells);
      if (!lb_job_wait (self->job, error))
        return FALSE;
      lb_tile_map_write (*phi, box, cells);
    }
  memset (self->unread, 0, old->n_tiles);
  return TRUE;
}

static LbBuffer *
grid_share (LbStepper *stepper)
{
  Grid *self = (Grid *) stepper;
  gsize size = lb_extent_count (get_extent (self)) * sizeof (float);
  if (is_on_host (self) || size > lb_queue_get_room (self->queue))
    return NULL;

  LbBuffer *packed = lb_queue_alloc (self->queue, size);
  lb_queue_launch (self->queue, &(LbLaunch){ "drlse", "drlse_pack", get_extent (self),
                                             .buffers = { self->phi[self->phase % 2], packed },
                                             LB_PARAMS (self->plan.layout) });
  return packed;
}

static void
grid_free (LbStepper *stepper)
{
  Grid *self = (Grid *) stepper;
  g_clear_pointer (&self->list, lb_launch_list_free);
  LbBuffer **buffers[] = { &self->phi[0],  &self->phi[1],    &self->edges,   &self->schedule,
                           &self->touched, &self->summaries, &self->samples, &self->report };
  for (gsize i = 0; i < G_N_ELEMENTS (buffers); i++)
    g_clear_pointer (buffers[i], lb_buffer_unref);
  g_free (self->unread);
  g_free (self->host_schedule);
  g_free (self->transfer);
  g_free (self);
}

static Grid *
grid_new (LbJob *job, LbExtent extent, LbDrlseRules rules, LbDrlseLoad load, GError **error)
{
  Grid *self = g_new0 (Grid, 1);
  self->job = job;
  self->queue = lb_job_get_queue (job);
  self->plan = lb_drlse_plan (lb_queue_get_traits (self->queue), extent, load);
  self->rules = rules;
  self->squares = count_squares (extent);

  self->stepper =
      (LbStepper){ grid_step, grid_set_rules, grid_read, grid_share, grid_free, self->plan.steps };
  gsize squares = lb_extent_count (self->squares), slice = (gsize) extent.width * extent.height;
  if (!(self->unread = lb_try_new (guint8, squares, error))
      || !(self->host_schedule = lb_try_new (int, DRLSE_SCHEDULE_SIZE (self->plan.layout), error))
      || !(self->transfer = lb_try_new (float, MIN (CELLS_IN_TRANSFER, slice), error)))
    {
      grid_free (&self->stepper);
      return NULL;
    }
  self->edges = lb_queue_alloc (self->queue, lb_drlse_field_bytes (self->plan.layout));
  return self;
}

static void
alloc_phi (Grid *self)
{
  DrlseLayout layout = self->plan.layout;
  for (int i = 0; i < 2; i++)
    self->phi[i] = lb_queue_alloc (self->queue, lb_drlse_field_bytes (layout));
  self->schedule = lb_queue_alloc (self->queue, DRLSE_SCHEDULE_SIZE (layout) * sizeof (int));
  self->touched = lb_queue_alloc (self->queue, layout.tiles * sizeof (int));
  record_list (self);
}

static void
alloc_summaries (Grid *self)
{
  gsize count = lb_extent_count (self->squares);
  self->summaries = lb_queue_alloc (self->queue, count * sizeof (DrlseSummary));
  self->samples = lb_queue_alloc (self->queue, count * sizeof (DrlseSamples));
  lb_queue_fill (self->queue, self->samples, 0);
  self->report = lb_queue_alloc_pinned (self->queue, count * SQUARE_BYTES + sizeof (int));
  self->stepper.summaries = lb_buffer_get_host (self->report);
  if (self->report != NULL && self->plan.may_sleep)
    self->stepper.samples = (DrlseSamples *) (self->stepper.summaries + count);
}

static void
pad_edges (Grid *self, LbBuffer *packed)
{
  LbExtent items = get_extent (self);
  items.width = self->plan.layout.pitch;
  lb_queue_launch (self->queue,
                   &(LbLaunch){ "drlse", "drlse_pad", items, .buffers = { packed, self->edges },
                                LB_PARAMS (self->plan.layout) });
}

LbStepper *
lb_drlse_grid_new (LbJob *job, LbBuffer *edges, const LbTileMap *phi, LbDrlseRules rules,
                   LbDrlseLoad load, GError **error)
{
  Grid *self = grid_new (job, phi->extent, rules, load, error);
  if (self == NULL)
    {
      lb_buffer_unref (edges);
      return NULL;
    }
  g_autoptr (LbStepper) stepper = &self->stepper;
  pad_edges (self, edges);
  lb_buffer_unref (edges);

  alloc_phi (self);
  alloc_summaries (self);
  write_phi (self, phi);
  wake (self, phi);
  lb_queue_fill (self->queue, self->touched, 0);
  return survey (self, error) ? g_steal_pointer (&stepper) : NULL;
}

LbStepper *
lb_drlse_grid_new_blank (LbJob *job, LbExtent extent, LbDrlseRules rules, GError **error)
{
  Grid *self = grid_new (job, extent, rules, LB_DRLSE_ALL_LIVE, error);
  if (self == NULL)
    return NULL;
  alloc_phi (self);
  lb_queue_fill (self->queue, self->phi[0], 0);
  lb_queue_fill (self->queue, self->phi[1], 0);
  return &self->stepper;
}

gboolean
lb_drlse_grid_visit (LbStepper *grid, const float *edges, float *phi, int steps, GError **error)
{
  Grid *self = (Grid *) grid;
  LbRows rows = rows_of (self, lb_box_whole (get_extent (self)));
  lb_queue_write (self->queue, self->phi[1], 0, edges, rows.rows * rows.row_bytes);
  pad_edges (self, self->phi[1]);

  self->phase = 0;
  lb_queue_write_rows (self->queue, self->phi[0], rows, phi);
  launch_steps (self, steps);
  lb_queue_read_rows (self->queue, self->phi[self->phase % 2], rows, phi);
  return lb_job_wait (self->job, error);
}
