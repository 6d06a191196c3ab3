/* An object is what hangs together with its prompt. In a correction it is narrowed to the change
 * that hangs together with the new stroke, so that accepted work elsewhere stays as it is. */
#include "ops/auto/change-mask.h"

/* The cells beyond an object in which the pixels' own front may come to rest. */
#define SLACK 2
/* An outline rests on an edge where the gradient is this many times the crop's mean; a short
 * one needs more, since noise alone could give it that. */
#define EDGE_RATIO 1.4

typedef struct
{
  LbAutoOutcome outcome;
  int first, last; /* its cells, in Search.found */
} Part;

typedef struct
{
  const LbProblem *problem;
  const LbAutoPrompts *prompts;
  const LbAutoCrop *crop;
  const LbAutoLevelSet *level_set;
  const LbAutoGrid *grid;
  LbAutoChangeMask *changes;
  double mean_gradient;

  LbLabel *accepted; /* for each cell; NULL unless this is a correction */
  gint32 *part_at;   /* counted from 1 */
  GArray *parts;
  gint32 *found;
  int n_found;

  gint32 *queue; /* the cells that may change, in the order that they were reached */
  int n_queued;
} Search;

/* Lists the cells beside @cell, and returns their count. */
static inline int
list_neighbours (const LbAutoGrid *grid, int cell, int neighbours[6], int at[3])
{
  int count = 0;

  for (int axis = 0, stride = 1, rest = cell; axis < 3; stride *= grid->size[axis++])
    {
      at[axis] = axis < 2 ? rest % grid->size[axis] : rest;
      rest = axis < 2 ? rest / grid->size[axis] : 0;
      if (at[axis] > 0)
        neighbours[count++] = cell - stride;
      if (at[axis] + 1 < grid->size[axis])
        neighbours[count++] = cell + stride;
    }
  return count;
}

static LbLabel
predicted_at (const Search *search, int cell)
{
  return search->level_set->phi[cell] > 0 ? search->level_set->labels[cell] : 0;
}

static gboolean
reaches_own_border (const Search *search, LbBox box)
{
  LbBox grown = lb_box_grow (box, 1, search->problem->image->info.extent);
  return !lb_extent_equal (
      lb_box_extent (lb_box_intersect (grown, lb_auto_grid_box (search->grid))),
      lb_box_extent (grown));
}

/* The connected cells with the label of @start. */
static const Part *
find_part (Search *search, int start)
{
  if (search->part_at[start] != 0)
    return &g_array_index (search->parts, Part, search->part_at[start] - 1);

  Part part = { .first = search->n_found };
  int low[3] = { G_MAXINT, G_MAXINT, G_MAXINT }, high[3] = { 0 },
      number = (int) search->parts->len + 1;
  double gradient = 0, outline = 0;
  search->part_at[start] = number;
  search->found[search->n_found++] = start;
  for (int next = part.first; next < search->n_found; next++)
    {
      int cell = search->found[next], neighbours[6], at[3];
      for (int i = list_neighbours (search->grid, cell, neighbours, at); i-- > 0;)
        if (predicted_at (search, neighbours[i]) != predicted_at (search, start))
          {
            gradient += search->crop->raster.gradient[cell];
            outline++;
          }
        else if (search->part_at[neighbours[i]] == 0)
          {
            search->part_at[neighbours[i]] = number;
            search->found[search->n_found++] = neighbours[i];
          }
      for (int axis = 0; axis < 3; axis++)
        {
          low[axis] = MIN (low[axis], at[axis]);
          high[axis] = MAX (high[axis], at[axis] + 1);
        }
    }
  part.last = search->n_found;
  part.outcome =
      (LbAutoOutcome){ lb_auto_grid_pixels (search->grid, low, high), part.last - part.first };
  part.outcome.is_open =
      gradient <= (EDGE_RATIO * outline + 4 * sqrt (outline)) * search->mean_gradient
      || reaches_own_border (search, part.outcome.box);
  g_array_append_val (search->parts, part);
  return &g_array_index (search->parts, Part, number - 1);
}

static void
allow (Search *search, int cell, guint8 allowed, int arrival)
{
  if (search->changes->allowed[cell] == 0)
    {
      search->changes->arrival[cell] = arrival;
      search->queue[search->n_queued++] = cell;
    }
  search->changes->allowed[cell] |= allowed;
}

typedef struct
{
  const LbAutoGrid *grid;
  GArray *cells;
  LbLabel wanted;
} Listing;

static void
add_cell (gpointer data, int x, int y, int z, LbLabel value)
{
  Listing *listing = data;
  int cell = lb_auto_grid_locate (listing->grid, x, y, z);
  guint count = listing->cells->len;

  if (value == listing->wanted
      && (count == 0 || g_array_index (listing->cells, int, count - 1) != cell))
    g_array_append_val (listing->cells, cell);
}

/* The cells under the prompt that @request asks about; some may come twice. */
static GArray *
list_prompted_cells (const Search *search, const LbAutoRequest *request, LbBox *box)
{
  const LbAutoLayer *layer =
      request->kind == LB_AUTO_REQUEST_STROKE ? &search->prompts->strokes : &search->prompts->masks;
  gboolean removal = request->kind == LB_AUTO_REQUEST_REMOVAL;
  Listing listing = { search->grid, g_array_new (FALSE, FALSE, sizeof (int)),
                      removal ? LB_LABEL_BACKGROUND : request->number };

  *box = lb_box_intersect (removal ? request->needed : request->prompt,
                           lb_auto_grid_box (search->grid));
  lb_auto_visit (removal ? search->prompts->new_strokes : layer->map, *box, add_cell, &listing);
  return listing.cells;
}

static LbAutoOutcome
measure_outcome (Search *search, LbLabel label, GArray *cells, LbBox prompt_box)
{
  LbAutoOutcome outcome = { prompt_box, .is_open = TRUE };

  for (guint i = 0; i < cells->len; i++)
    if (predicted_at (search, g_array_index (cells, int, i)) == label)
      {
        const LbAutoOutcome *part = &find_part (search, g_array_index (cells, int, i))->outcome;

        outcome.box = lb_box_union (outcome.box, part->box);
        if (part->cells > outcome.cells)
          outcome = (LbAutoOutcome){ outcome.box, part->cells, part->is_open };
      }
  return outcome;
}

static void
serve_request (Search *search, const LbAutoRequest *request, LbAutoPlan *plan)
{
  LbBox box;
  g_autoptr (GArray) cells = list_prompted_cells (search, request, &box);
  guint8 allowed[] = { [LB_AUTO_REQUEST_STROKE] = LB_AUTO_MAY_GAIN,
                       [LB_AUTO_REQUEST_MASK] = LB_AUTO_MAY_GAIN | LB_AUTO_MAY_LOSE,
                       [LB_AUTO_REQUEST_REMOVAL] = LB_AUTO_MAY_LOSE };

  if (request->kind != LB_AUTO_REQUEST_REMOVAL)
    {
      LbAutoOutcome outcome = measure_outcome (search, request->label, cells, box);
      if (lb_auto_plan_reconsider (plan, search->grid, *request, &outcome))
        return;
    }
  for (guint i = 0; i < cells->len; i++)
    {
      int cell = g_array_index (cells, int, i);
      /* Where a stroke has strayed, it brings nothing with it. */
      if (request->kind != LB_AUTO_REQUEST_STROKE || predicted_at (search, cell) == request->label)
        allow (search, cell, search->accepted ? allowed[request->kind] : LB_AUTO_MAY_GAIN, 0);
    }
}

/* Whether a front that changes cells to @label goes on into @cell. */
static gboolean
is_changed (const Search *search, int cell, LbLabel label)
{
  if (predicted_at (search, cell) != label)
    return FALSE;
  if (search->accepted == NULL)
    return label != 0;

  LbLabel old = search->accepted[cell];
  return old != label
         && (old == 0 || g_hash_table_contains (search->prompts->mutable, GUINT_TO_POINTER (old)));
}

/* A correction does not creep along the slivers by which two runs differ at every outline. */
static gboolean
is_sliver (const Search *search, const int *neighbours, int count, LbLabel label)
{
  for (int i = 0; i < count && search->accepted != NULL; i++)
    if (!is_changed (search, neighbours[i], label))
      return TRUE;
  return FALSE;
}

static void
spread_changes (Search *search)
{
  LbAutoChangeMask *changes = search->changes;

  for (int next = 0; next < search->n_queued; next++)
    {
      int cell = search->queue[next], neighbours[6], at[3];
      int count = list_neighbours (search->grid, cell, neighbours, at);
      LbLabel label = predicted_at (search, cell);

      changes->last_arrival = changes->arrival[cell];
      if (!(changes->allowed[cell] & (label != 0 ? LB_AUTO_MAY_GAIN : LB_AUTO_MAY_LOSE))
          || (changes->arrival[cell] > SLACK && is_sliver (search, neighbours, count, label)))
        continue;
      for (int i = 0; i < count; i++)
        if (is_changed (search, neighbours[i], label))
          allow (search, neighbours[i], changes->allowed[cell], changes->arrival[cell] + 1);
    }
}

static void
add_margin (Search *search, int rings)
{
  LbAutoChangeMask *changes = search->changes;
  int next = 0, low[3] = { G_MAXINT, G_MAXINT, G_MAXINT }, high[3] = { 0 };

  for (int ring = 0; ring <= rings; ring++)
    for (int end = search->n_queued; next < end; next++)
      {
        int cell = search->queue[next], neighbours[6], at[3];
        int count = list_neighbours (search->grid, cell, neighbours, at);

        for (int i = 0; i < count && ring < rings; i++)
          if (changes->allowed[neighbours[i]] == 0)
            allow (search, neighbours[i], changes->allowed[cell], changes->arrival[cell]);
        for (int axis = 0; axis < 3; axis++)
          {
            low[axis] = MIN (low[axis], at[axis]);
            high[axis] = MAX (high[axis], at[axis] + 1);
          }
      }
  if (search->n_queued > 0)
    changes->box = lb_auto_grid_pixels (search->grid, low, high);
}

static LbLabel *
sample_labels (const LbTileMap *map, const LbAutoGrid *grid)
{
  LbLabel *labels = g_new (LbLabel, lb_auto_grid_count (grid));
  LbBox cells = lb_box_whole (lb_auto_grid_extent (grid));

  LB_AUTO_FOR_BOX (cells, x, y, z)
    {
      int at[3] = { x, y, z };
      for (int axis = 0; axis < 3; axis++)
        at[axis] = MIN (grid->origin[axis] + at[axis] * grid->factor[axis] + grid->factor[axis] / 2,
                        grid->end[axis] - 1);
      labels[lb_auto_grid_index (grid, x, y, z)] = lb_tile_map_get (map, at[0], at[1], at[2]).label;
    }
  return labels;
}

void
lb_auto_change_mask_init (LbAutoChangeMask *self, const LbProblem *problem,
                          const LbAutoPrompts *prompts, const LbAutoCrop *crop,
                          const LbAutoLevelSet *level_set, GArray *requests, LbAutoPlan *plan,
                          double margin)
{
  const LbAutoGrid *grid = &level_set->grid;
  gsize count = lb_auto_grid_count (grid);
  g_autofree LbLabel *accepted = problem->accepted ? sample_labels (problem->accepted, grid) : NULL;
  g_autofree gint32 *part_at = g_new0 (gint32, count);
  g_autofree gint32 *found = g_new (gint32, count);
  g_autofree gint32 *queue = g_new (gint32, count);
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (Part));
  Search search = { problem,
                    prompts,
                    crop,
                    level_set,
                    grid,
                    self,
                    .accepted = accepted,
                    .part_at = part_at,
                    .parts = parts,
                    .found = found,
                    .queue = queue };

  *self = (LbAutoChangeMask){ g_new0 (guint8, count), g_new0 (gint32, count) };
  for (gsize cell = 0; cell < count; cell++)
    search.mean_gradient += crop->raster.gradient[cell];
  search.mean_gradient /= (double) count;

  for (guint i = 0; i < requests->len; i++)
    serve_request (&search, &g_array_index (requests, LbAutoRequest, i), plan);
  spread_changes (&search);
  /* Rings grow as diamonds, which must hold a ball of the margin's radius. */
  add_margin (&search,
              SLACK + (int) ceil (sqrt (3) * margin / MIN (grid->factor[0], grid->factor[1])));
}

void
lb_auto_change_mask_clear (LbAutoChangeMask *self)
{
  g_clear_pointer (&self->allowed, g_free);
  g_clear_pointer (&self->arrival, g_free);
}

LbBox
lb_auto_change_mask_find_front (const LbAutoChangeMask *self, const LbAutoLevelSet *level_set,
                                LbBox box, double margin)
{
  const LbAutoGrid *grid = &level_set->grid;
  int reach = (int) ceil (margin) + SLACK * MAX (grid->factor[0], grid->factor[1]), low[3], high[3];
  LbExtent within = { grid->end[0], grid->end[1], grid->end[2] };
  LbBox front = { 0 };

  lb_auto_grid_cells (grid, lb_box_grow (box, reach, within), low, high);
  LbBox cells = lb_auto_box (low, high);
  LB_AUTO_FOR_BOX (cells, x, y, z)
    {
      int cell = lb_auto_grid_index (grid, x, y, z);
      int before[3] = { lb_auto_grid_index (grid, MAX (x - 1, 0), y, z),
                        lb_auto_grid_index (grid, x, MAX (y - 1, 0), z),
                        lb_auto_grid_index (grid, x, y, MAX (z - 1, 0)) };
      gboolean inside = level_set->phi[cell] > 0, differs = FALSE;

      for (int axis = 0; axis < 3 && self->allowed[cell] != 0; axis++)
        differs |= (level_set->phi[before[axis]] > 0) != inside
                   || (inside && level_set->labels[before[axis]] != level_set->labels[cell]);
      if (differs)
        front = lb_box_union (front, (LbBox){ x, y, z, 1, 1, 1 });
    }
  if (lb_box_is_empty (front))
    return front;
  lb_auto_box_corners (front, low, high);
  return lb_box_intersect (lb_box_grow (lb_auto_grid_pixels (grid, low, high), reach, within), box);
}
