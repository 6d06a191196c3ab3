#include "ops/auto/plan.h"

/* More prompts than this are a crowd, whose spacing tells how large its objects can be. */
#define CROWD 64

typedef struct
{
  gsize most_cells;       /* in a crop */
  double first_side;      /* the least that a first crop spans... */
  double prompt_multiple; /* ...and how many times its prompt */
  double finest_side;     /* a crop whose cells are pixels */
  gsize few_cells;        /* an object with fewer is worth a closer crop */
} Scales;

static const Scales *
get_scales (const LbImage *image)
{
  static const Scales flat = { 170000, 1280, 24, 410, 500 }, volume = { 270000, 256, 12, 64, 3000 };
  return image->info.extent.depth > 1 ? &volume : &flat;
}

static double
longest_side (const LbImage *image, LbBox box)
{
  float pitch[3];

  lb_auto_pixel_pitch (image, pitch);
  return MAX (MAX ((double) box.width * pitch[0], (double) box.height * pitch[1]),
              (double) box.depth * pitch[2]);
}

/* @box, widened evenly to at least @side, and moved or cut to lie within the bounds. */
static LbBox
widen (const LbAutoPlan *self, LbBox box, double side)
{
  int low[3], high[3], first[3], end[3];
  float pitch[3];

  lb_auto_pixel_pitch (self->image, pitch);
  lb_auto_box_corners (lb_box_intersect (box, self->bounds), low, high);
  lb_auto_box_corners (self->bounds, first, end);
  for (int axis = 0; axis < 3; axis++)
    {
      int span =
          (int) CLAMP (ceil (side / pitch[axis]), high[axis] - low[axis], end[axis] - first[axis]);
      low[axis] = CLAMP ((low[axis] + high[axis] - span) / 2, first[axis], end[axis] - span);
      high[axis] = low[axis] + span;
    }
  return lb_auto_box (low, high);
}

/* Asks for a crop of @side, with room for as much again as @box round it. */
static void
size_request (const LbAutoPlan *self, LbAutoRequest *request, LbBox box, double side)
{
  request->side = MIN (side, longest_side (self->image, self->bounds));
  request->needed = widen (self, box, MAX (2.5 * longest_side (self->image, box), side / 8));
}

static void
add_first_request (LbAutoPlan *self, LbAutoRequestKind kind, guint number,
                   const LbAutoPrompt *prompt)
{
  const Scales *scales = get_scales (self->image);
  double length = longest_side (self->image, prompt->box);
  /* A stroke is a small part of its object; the other prompts are about its size. */
  double side = MAX (scales->first_side,
                     (kind == LB_AUTO_REQUEST_STROKE ? scales->prompt_multiple : 6) * length);

  if (kind == LB_AUTO_REQUEST_REMOVAL)
    side = MAX (scales->finest_side, 6 * length);
  if (lb_box_is_empty (lb_box_intersect (prompt->box, self->bounds)))
    return;

  LbAutoRequest request = { kind, number, prompt->label, prompt->box };
  size_request (self, &request, prompt->box, side);
  g_array_append_val (self->waiting, request);
}

typedef struct
{
  const LbAutoLayer *layer;
  guint8 *wanted;
} Choice;

static void
choose_prompt (gpointer data, int x, int y, int z, LbLabel value)
{
  Choice *choice = data;
  LbLabel number =
      value != LB_LABEL_BACKGROUND ? lb_tile_map_get (choice->layer->map, x, y, z).label : 0;

  choice->wanted[number] = TRUE;
}

/* Asks about the prompts of @layer that lie under @under. */
static void
add_layer (LbAutoPlan *self, LbAutoRequestKind kind, const LbAutoLayer *layer,
           const LbTileMap *under, gboolean all)
{
  g_autofree guint8 *wanted = g_new0 (guint8, layer->prompts->len);

  if (!all)
    lb_auto_visit (under, lb_box_whole (self->image->info.extent), choose_prompt,
                   &(Choice){ layer, wanted });
  for (guint number = 1; number < layer->prompts->len; number++)
    if (all || wanted[number])
      add_first_request (self, kind, number, lb_auto_layer_get (layer, number));
}

typedef struct
{
  LbBox all;
  int counts[3];
} Lattice;

static gint64
square_of (const Lattice *lattice, const LbAutoRequest *request)
{
  int first[3], end[3], low[3], high[3];
  gint64 square = 0;

  lb_auto_box_corners (lattice->all, first, end);
  lb_auto_box_corners (request->prompt, low, high);
  for (int axis = 3; axis-- > 0;)
    square = square * lattice->counts[axis]
             + (gint64) ((low[axis] + high[axis]) / 2 - first[axis]) * lattice->counts[axis]
                   / (end[axis] - first[axis] + 1);
  return square;
}

static int
compare_squares (gconstpointer a, gconstpointer b, gpointer lattice)
{
  gint64 first = square_of (lattice, a), second = square_of (lattice, b);
  return (first > second) - (first < second);
}

/* A crop takes the first requests that fit, so in the order of a lattice they leave no slivers. */
static void
sort_into_squares (LbAutoPlan *self, LbBox all)
{
  const int sizes[3] = { all.width, all.height, all.depth };
  Lattice lattice = { all };
  double margin = 0;
  float pitch[3];

  for (guint i = 0; i < self->waiting->len; i++)
    margin += longest_side (self->image, g_array_index (self->waiting, LbAutoRequest, i).needed);
  double step = MAX (self->crowd_side - margin / self->waiting->len, self->crowd_side / 2);
  lb_auto_pixel_pitch (self->image, pitch);
  for (int axis = 0; axis < 3; axis++)
    lattice.counts[axis] = (int) ceil ((double) sizes[axis] * pitch[axis] / step);
  g_array_sort_with_data (self->waiting, compare_squares, &lattice);
}

/* Starts with crops that hold some hundred prompts each, rather than with a useless overview. */
static void
fit_to_crowd (LbAutoPlan *self)
{
  GArray *requests = self->waiting;
  int axes = self->image->info.extent.depth > 1 ? 3 : 2;
  LbBox all = { 0 };
  float pitch[3];

  for (guint i = 0; i < requests->len; i++)
    all = lb_box_union (all, g_array_index (requests, LbAutoRequest, i).prompt);
  lb_auto_pixel_pitch (self->image, pitch);
  double room = (double) lb_extent_count (lb_box_extent (all)) * pitch[0] * pitch[1] * pitch[2]
                / requests->len;
  self->crowd_side = MAX (get_scales (self->image)->finest_side, pow (150 * room, 1.0 / axes));

  for (guint i = 0; i < requests->len; i++)
    {
      LbAutoRequest *request = &g_array_index (requests, LbAutoRequest, i);
      size_request (self, request, request->prompt,
                    CLAMP (6 * longest_side (self->image, request->prompt),
                           MIN (self->crowd_side, request->side), request->side));
    }
  sort_into_squares (self, all);
}

void
lb_auto_plan_init (LbAutoPlan *self, const LbProblem *problem, const LbAutoPrompts *prompts,
                   LbBox bounds)
{
  gboolean all = prompts->new_strokes == NULL;

  *self = (LbAutoPlan){ problem->image, bounds, g_array_new (FALSE, FALSE, sizeof (LbAutoRequest)),
                        g_array_new (FALSE, FALSE, sizeof (LbAutoRequest)) };
  add_layer (self, LB_AUTO_REQUEST_STROKE, &prompts->strokes, prompts->new_strokes, all);
  add_layer (self, LB_AUTO_REQUEST_MASK, &prompts->masks, problem->start, all);
  for (guint i = 0; !all && i < prompts->corrected->len; i++)
    add_first_request (self, LB_AUTO_REQUEST_REMOVAL, 0,
                       &g_array_index (prompts->corrected, LbAutoPrompt, i));
  self->n_requests = self->waiting->len;
  if (self->n_requests > CROWD)
    fit_to_crowd (self);
}

void
lb_auto_plan_clear (LbAutoPlan *self)
{
  g_clear_pointer (&self->waiting, g_array_unref);
  g_clear_pointer (&self->deferred, g_array_unref);
}

GArray *
lb_auto_plan_take (LbAutoPlan *self, LbAutoGrid *grid)
{
  LbAutoRequest *waiting = (LbAutoRequest *) self->waiting->data;
  guint largest = 0, left = 0;

  if (self->waiting->len == 0)
    return NULL;
  for (guint i = 1; i < self->waiting->len; i++)
    if (waiting[i].side > waiting[largest].side)
      largest = i;

  GArray *taken = g_array_new (FALSE, FALSE, sizeof (LbAutoRequest));
  LbBox box = waiting[largest].needed;
  double side = MAX (waiting[largest].side, longest_side (self->image, box));
  for (guint i = 0; i < self->waiting->len; i++)
    {
      /* A pixel's sides are at least 1, which rules out most of a crowd at little cost. */
      gboolean is_near =
          MAX (abs (waiting[i].needed.x - box.x), abs (waiting[i].needed.y - box.y)) <= side;
      LbBox joined = is_near ? lb_box_union (box, waiting[i].needed) : box;
      gboolean fits = is_near && waiting[i].side > side / (waiting[i].zoom < 0 ? 1.5 : 4)
                      && longest_side (self->image, joined) <= side;

      if (fits || i == largest)
        {
          box = joined;
          g_array_append_val (taken, waiting[i]);
        }
      else
        waiting[left++] = waiting[i];
    }
  g_array_set_size (self->waiting, left);
  *grid =
      lb_auto_grid_fit (self->image, widen (self, box, side), get_scales (self->image)->most_cells);
  return taken;
}

void
lb_auto_plan_go_on (LbAutoPlan *self)
{
  if (self->waiting->len > 0)
    return;
  g_array_append_vals (self->waiting, self->deferred->data, self->deferred->len);
  g_array_set_size (self->deferred, 0);
}

gboolean
lb_auto_plan_reconsider (const LbAutoPlan *self, const LbAutoGrid *grid, LbAutoRequest *request,
                         const LbAutoOutcome *outcome)
{
  const Scales *scales = get_scales (self->image);
  LbBox box = lb_auto_grid_box (grid);
  double side = longest_side (self->image, box);
  double closer = MAX (scales->finest_side, 4 * longest_side (self->image, outcome->box));
  double whole = longest_side (self->image, self->bounds);
  gboolean is_coarse = lb_auto_grid_is_coarse (grid);

  /* A request zooms out and then in, but never out again. Its own side changes by a fixed factor at
   * least, and within bounds, so the requests end whatever rounding does to the crops. */
  if (outcome->is_open && request->zoom >= 0 && request->side < whole
      && !lb_extent_equal (lb_box_extent (box), lb_box_extent (self->bounds)))
    {
      request->zoom = 1;
      size_request (self, request, outcome->box, 4 * MAX (side, request->side));
      return TRUE;
    }
  if (outcome->cells < scales->few_cells / (self->crowd_side > 0 ? 4 : 1) && is_coarse
      && closer < 0.7 * MIN (side, request->side))
    {
      request->zoom = -1;
      size_request (self, request, outcome->box, closer);
      return TRUE;
    }
  return FALSE;
}
