/* An object is what hangs together with its prompt. In a correction it is narrowed to the change
 * that hangs together with the new stroke, so that accepted work elsewhere stays as it is. */
#include "ops/auto/change-mask.h"

#include "ops/auto/components.h"
#include "ops/auto/locality.h"

/* The cells beyond an object in which the pixels' own front may come to rest. */
#define SLACK 2
/* For a search, its components and a correction's measures, all at once. */
#define BYTES_PER_CELL 48

typedef struct
{
  const LbAutoPrompts *prompts;
  const LbAutoCrop *crop;
  const LbAutoLevelSet *level_set;
  const LbAutoGrid *grid;
  LbAutoChangeMask *changes;
  LbAutoComponents *components;
  LbLabel *accepted; /* for each cell; NULL unless this is a correction */
  guint8 *is_listed; /* all FALSE between requests */

  gint32 *queue; /* the cells that may change, in the order that they were reached */
  int n_queued;
} Search;

static LbLabel
predicted_at (const Search *search, int cell)
{
  return lb_auto_level_set_label (search->level_set, cell);
}

static inline void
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
  const Search *search;
  GArray *cells;
  LbLabel wanted;
} Listing;

static void
add_cells (gpointer data, LbBox run, LbLabel value)
{
  Listing *listing = data;
  const Search *search = listing->search;
  if (value != listing->wanted)
    return;

  int last = lb_auto_grid_locate (search->grid, run.x + run.width - 1, run.y, run.z);
  for (int cell = lb_auto_grid_locate (search->grid, run.x, run.y, run.z); cell <= last; cell++)
    if (!search->is_listed[cell])
      {
        search->is_listed[cell] = TRUE;
        g_array_append_val (listing->cells, cell);
      }
}

/* The cells under the prompt that @request asks about. */
static GArray *
list_prompted_cells (const Search *search, const LbAutoRequest *request, LbBox *box)
{
  const LbAutoLayer *layer =
      request->kind == LB_AUTO_REQUEST_STROKE ? &search->prompts->strokes : &search->prompts->masks;
  gboolean removal = request->kind == LB_AUTO_REQUEST_REMOVAL;
  Listing listing = { search, g_array_new (FALSE, FALSE, sizeof (int)),
                      removal ? LB_LABEL_BACKGROUND : request->number };

  *box = lb_box_intersect (removal ? request->needed : request->prompt,
                           lb_auto_grid_box (search->grid));
  lb_auto_visit_runs (removal ? search->prompts->new_strokes : layer->map, *box, add_cells,
                      &listing);
  for (guint i = 0; i < listing.cells->len; i++)
    search->is_listed[g_array_index (listing.cells, int, i)] = FALSE;
  return listing.cells;
}

/* Whether a front that changes cells to @label goes on into @cell. */
static inline gboolean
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
spread_changes (Search *search, int first)
{
  LbAutoChangeMask *changes = search->changes;

  for (int next = first; next < search->n_queued; next++)
    {
      int cell = search->queue[next], neighbours[6], at[3];
      int count = lb_auto_grid_neighbours (search->grid, cell, neighbours, at);
      LbLabel label = predicted_at (search, cell);

      if (!(changes->allowed[cell] & (label != 0 ? LB_AUTO_MAY_GAIN : LB_AUTO_MAY_LOSE))
          || (changes->arrival[cell] > SLACK && is_sliver (search, neighbours, count, label)))
        continue;
      for (int i = 0; i < count; i++)
        if ((changes->allowed[cell] & ~changes->allowed[neighbours[i]]) != 0
            && is_changed (search, neighbours[i], label))
          allow (search, neighbours[i], changes->allowed[cell], changes->arrival[cell] + 1);
    }
}

/* Returns FALSE where the request needs another crop. */
static gboolean
serve_request (Search *search, LbAutoRequest *request, const LbAutoPlan *plan)
{
  static const guint8 allowed[] = { [LB_AUTO_REQUEST_STROKE] = LB_AUTO_MAY_GAIN,
                                    [LB_AUTO_REQUEST_MASK] = LB_AUTO_MAY_GAIN | LB_AUTO_MAY_LOSE,
                                    [LB_AUTO_REQUEST_REMOVAL] = LB_AUTO_MAY_LOSE };
  gboolean is_removal = request->kind == LB_AUTO_REQUEST_REMOVAL;
  LbBox box;
  g_autoptr (GArray) cells = list_prompted_cells (search, request, &box);
  int first = search->n_queued;

  if (!is_removal)
    {
      LbAutoOutcome outcome =
          lb_auto_components_measure (search->components, request->label, cells, box);
      if (lb_auto_plan_reconsider (plan, search->grid, request, &outcome))
        return FALSE;
    }
  for (guint i = 0; i < cells->len; i++)
    {
      int cell = g_array_index (cells, int, i);
      /* Where a stroke has strayed, it brings nothing with it. */
      if (request->kind != LB_AUTO_REQUEST_STROKE || predicted_at (search, cell) == request->label)
        allow (search, cell, search->accepted ? allowed[request->kind] : LB_AUTO_MAY_GAIN, 0);
    }
  if (search->accepted == NULL)
    return TRUE;

  /* Corrections spread one by one, so that each can be bounded by its own size. */
  LbAutoCorrection correction = { request->label, is_removal, search->queue + first,
                                  .n_painted = search->n_queued - first };
  spread_changes (search, first);
  correction.n_cells = search->n_queued - first;
  int kept = request->kind == LB_AUTO_REQUEST_MASK
                 ? correction.n_cells
                 : lb_auto_keep_local (search->crop, search->accepted, correction);
  while (search->n_queued > first + kept)
    search->changes->allowed[search->queue[--search->n_queued]] = 0;
  return TRUE;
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
        int count = lb_auto_grid_neighbours (search->grid, cell, neighbours, at);

        changes->last_arrival = MAX (changes->last_arrival, changes->arrival[cell]);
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

gboolean
lb_auto_change_mask_init (LbAutoChangeMask *self, const LbProblem *problem,
                          const LbAutoPrompts *prompts, const LbAutoCrop *crop,
                          const LbAutoLevelSet *level_set, GArray *requests, const LbAutoPlan *plan,
                          double margin, GError **error)
{
  const LbAutoGrid *grid = &level_set->grid;
  gsize count = lb_auto_grid_count (grid);
  if (!lb_memory_check ((double) count * BYTES_PER_CELL, error))
    return FALSE;

  g_autoptr (LbAutoComponents) components = lb_auto_components_new (crop, level_set);
  g_autofree LbLabel *accepted =
      problem->accepted ? lb_auto_grid_sample (grid, problem->accepted) : NULL;
  g_autofree guint8 *is_listed = g_new0 (guint8, count);
  g_autofree gint32 *queue = g_new (gint32, count);
  Search search = { prompts, crop, level_set, grid, self, components, accepted, is_listed, queue };

  *self = (LbAutoChangeMask){ g_new0 (guint8, count), g_new0 (gint32, count) };
  LbAutoRequest *asked = (LbAutoRequest *) requests->data;
  guint n_again = 0;
  for (guint i = 0; i < requests->len; i++)
    if (!serve_request (&search, &asked[i], plan))
      asked[n_again++] = asked[i];
  g_array_set_size (requests, n_again);
  if (accepted == NULL)
    spread_changes (&search, 0);
  /* Rings grow as diamonds, which must hold a ball of the margin's radius. */
  add_margin (&search,
              SLACK + (int) ceil (sqrt (3) * margin / MIN (grid->factor[0], grid->factor[1])));
  return TRUE;
}

void
lb_auto_change_mask_clear (LbAutoChangeMask *self)
{
  g_clear_pointer (&self->allowed, g_free);
  g_clear_pointer (&self->arrival, g_free);
}

/* Whether cell @x of @row may change, and differs from one of those @steps before it. */
static inline gboolean
is_on_front (const LbAutoChangeMask *self, const LbAutoLevelSet *level_set, int row, int x,
             const int steps[3])
{
  int cell = row + x;
  if (self->allowed[cell] == 0)
    return FALSE;

  gboolean inside = level_set->phi[cell] > 0, differs = FALSE;
  for (int axis = x == 0; axis < 3; axis++)
    differs |= (level_set->phi[cell - steps[axis]] > 0) != inside
               || (inside && level_set->labels[cell - steps[axis]] != level_set->labels[cell]);
  return differs;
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
  for (int z = cells.z; z < cells.z + cells.depth; z++)
    for (int y = cells.y; y < cells.y + cells.height; y++)
      {
        int row = lb_auto_grid_index (grid, 0, y, z), first = cells.x, end = cells.x + cells.width;
        int steps[3] = { 1, y > 0 ? grid->size[0] : 0, z > 0 ? grid->size[0] * grid->size[1] : 0 };

        while (first < end && !is_on_front (self, level_set, row, first, steps))
          first++;
        while (end - 1 > first && !is_on_front (self, level_set, row, end - 1, steps))
          end--;
        if (first < end)
          front = lb_box_union (front, (LbBox){ first, y, z, end - first, 1, 1 });
      }
  if (lb_box_is_empty (front))
    return front;
  lb_auto_box_corners (front, low, high);
  return lb_box_intersect (lb_box_grow (lb_auto_grid_pixels (grid, low, high), reach, within), box);
}
