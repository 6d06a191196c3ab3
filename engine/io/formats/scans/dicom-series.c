/* A DICOM series is whatever a scanner put under one UID. It is divided in three steps: by what
 * cannot lie in one image, such as size and direction; by what tells apart planes at one position,
 * such as views and echoes; and into passes over the same stretch. Repeats that remain are time
 * points. */
#include "io/formats/scans/dicom-series.h"

#include <stdlib.h>

/* After the frames' own traits come these. */
enum
{
  KEY_VIEW = LB_N_TRAITS,
  KEY_ACROSS, /* the position within the slice, for the stations of a whole body */
  KEY_DOWN,
  N_KEYS,
};

static const struct
{
  double tolerance;
  const char *name; /* for titles, before the value */
} keys[N_KEYS] = {
  [LB_TRAIT_KIND] = { 0.5 },
  [LB_TRAIT_ECHO_TIME] = { 0.05, "TE" },
  [LB_TRAIT_ECHO] = { 0.5, N_ ("echo") },
  [LB_TRAIT_DIFFUSION] = { 20, "b" },
  [LB_TRAIT_VOLTAGE] = { 5, "kV" },
  [LB_TRAIT_THICKNESS] = { 0.05, N_ ("thickness") },
  [LB_TRAIT_ENERGY_WINDOW] = { 0.5, N_ ("energy window") },
  [LB_TRAIT_DETECTOR] = { 0.5, N_ ("detector") },
  [LB_TRAIT_PHASE] = { 0.5, N_ ("phase") },
  [LB_TRAIT_OPTICAL_PATH] = { 0.5, N_ ("optical path") },
  [LB_TRAIT_SEGMENT] = { 0.5, N_ ("segment") },
  [KEY_VIEW] = { 0.5, N_ ("image") },
  [KEY_ACROSS] = { 20, N_ ("station") },
  [KEY_DOWN] = { 20, N_ ("station") },
};

typedef struct
{
  GArray *stacks;
  GError *error;
} Division;

static gboolean
can_share_image (const LbDicomPlane *a, const LbDicomPlane *b)
{
  const LbDicomHeader *g = &a->file->header, *h = &b->file->header;
  const LbImageInfo *p = &a->file->info, *q = &b->file->info;
  for (int axis = 0; axis < 2; axis++)
    if (lb_dot (a->frame->axes[axis], b->frame->axes[axis]) < 0.9999
        || fabs (a->frame->spacing[axis] - b->frame->spacing[axis]) > 1e-3 * a->frame->spacing[axis]
        || g->matrix[axis] != h->matrix[axis])
      return FALSE;
  return g_str_equal (g->series, h->series) && g->layout == h->layout
         && a->frame->has_position == b->frame->has_position && p->extent.width == q->extent.width
         && p->extent.height == q->extent.height && p->channels == q->channels && p->type == q->type
         && p->display.is_indexed == q->display.is_indexed;
}

static int
by_key (const void *a, const void *b)
{
  const LbDicomPlane *p = a, *q = b;
  return p->key != q->key ? (p->key > q->key) - (p->key < q->key)
                          : (p->number > q->number) - (p->number < q->number);
}

static void
sort_by_key (LbDicomPlanes planes)
{
  qsort (planes.at, planes.count, sizeof *planes.at, by_key);
}

/* Takes the planes with the first one's key from the front of @rest; FALSE once it is empty. */
static gboolean
take_part (LbDicomPlanes *rest, LbDicomPlanes *part)
{
  *part = (LbDicomPlanes){ rest->at, MIN (rest->count, 1) };
  while (part->count < rest->count && rest->at[part->count].key == rest->at->key)
    part->count++;
  *rest = (LbDicomPlanes){ rest->at + part->count, rest->count - part->count };
  return part->count > 0;
}

static void
add_stack (Division *division, LbDicomPlanes planes, const char *remarks, LbDicomDoubt doubts)
{
  LbDicomStack stack;
  if (division->error != NULL
      || !lb_memory_check (3.0 * division->stacks->len * sizeof stack, &division->error)
      || !lb_dicom_stack_init (&stack, planes, &division->error))
    return;
  g_autofree char *title = g_utf8_make_valid (planes.at->file->header.title, -1);
  stack.title = g_strconcat (title, remarks, NULL);
  stack.doubts |= doubts;
  g_array_append_val (division->stacks, stack);
}

/* How the heights of some planes are spread. */
typedef struct
{
  gsize repeats; /* planes at each height; 0 where that varies */
  gsize depth;
  double least_gap;
  gboolean is_even;
} Spread;

/* Leaves the planes sorted by height. */
static Spread
find_spread (LbDicomPlanes planes)
{
  lb_dicom_sort_by_height (planes);
  Spread spread = { lb_dicom_count_at_height (planes, 0), .least_gap = INFINITY };
  double widest = 0;
  for (gsize first = 0, run; first < planes.count; first += run, spread.depth++)
    {
      run = lb_dicom_count_at_height (planes, first);
      spread.repeats = run == spread.repeats ? run : 0;
      if (first == 0)
        continue;
      double gap = planes.at[first].height - planes.at[first - 1].height;
      spread.least_gap = MIN (spread.least_gap, gap);
      widest = MAX (widest, gap);
    }
  spread.is_even = widest <= 1.1 * spread.least_gap;
  return spread;
}

/* Where some heights have more planes than others, those that all have make one image. */
static void
add_layers (Division *division, LbDicomPlanes planes, const char *remarks)
{
  for (LbDicomDoubt doubts = 0; planes.count > 0;)
    {
      doubts |= find_spread (planes).repeats == 0 ? LB_DICOM_RAGGED : 0;
      gsize fewest = G_MAXSIZE;
      for (gsize first = 0, run; first < planes.count; first += run)
        {
          run = lb_dicom_count_at_height (planes, first);
          fewest = MIN (fewest, run);
          for (gsize i = 0; i < run; i++)
            planes.at[first + i].key = (double) i;
        }
      for (gsize i = 0; i < planes.count; i++)
        planes.at[i].key = planes.at[i].key >= (double) fewest;

      LbDicomPlanes layers;
      sort_by_key (planes);
      take_part (&planes, &layers);
      add_stack (division, layers, remarks, doubts);
    }
}

typedef struct
{
  double low, high;
} Stretch;

/* Acquisitions that follow each other along the body may overlap a little at their ends. */
static gboolean
covers (Stretch a, Stretch b)
{
  double shared = MIN (a.high, b.high) - MAX (a.low, b.low);
  return shared > MIN (a.high - a.low, b.high - b.low) / 2 - LB_SAME_POSITION_MM;
}

static gboolean
is_out_of_step (const LbDicomPlane *plane)
{
  double step = plane[-1].height - plane[-2].height;
  return fabs (plane->height - plane[-1].height - step) > 0.1 * fabs (step);
}

/* Gives each plane the number of its pass as its key, sorts them so, and returns how many there
 * are. A pass ends where the next acquisition, or else the next plane, goes back over it. */
static gsize
find_passes (LbDicomPlanes planes, gboolean by_acquisition)
{
  lb_dicom_sort_by_instance (planes);
  for (gsize i = 0; i < planes.count; i++)
    planes.at[i].key = by_acquisition ? planes.at[i].frame->acquisition : (double) i;
  sort_by_key (planes);

  const LbDicomPlane *all = planes.at;
  gsize count = 0;
  Stretch pass = { 0 };
  double start = 0, latest = 0;
  for (LbDicomPlanes part; take_part (&planes, &part);)
    {
      Stretch own = { INFINITY, -INFINITY };
      for (gsize i = 0; i < part.count; i++)
        own = (Stretch){ MIN (own.low, part.at[i].height), MAX (own.high, part.at[i].height) };
      double middle = (own.low + own.high) / 2;
      gboolean turns_back = part.count == 1 && (middle - latest) * (latest - start) < 0;
      if (count == 0 || covers (pass, own) || turns_back)
        {
          count++;
          pass = own;
          start = middle;
          /* The plane at a turn could end one pass or start the next. Its step tells. */
          LbDicomPlane *turn = part.at - (turns_back && !by_acquisition);
          if (turn < part.at && turn - all >= 2 && is_out_of_step (turn))
            {
              turn->key = (double) count;
              start = turn->height;
            }
        }
      pass = (Stretch){ MIN (pass.low, own.low), MAX (pass.high, own.high) };
      latest = middle;
      for (gsize i = 0; i < part.count; i++)
        part.at[i].key = (double) count;
    }
  return count;
}

/* Whether planes that are sorted by height are numbered in that order too, up or down. */
static gboolean
is_numbered_in_order (LbDicomPlanes planes)
{
  gsize rises = 0;
  for (const LbDicomPlane *p = planes.at, *q = p + 1; q < planes.at + planes.count; p++, q++)
    rises += p->file == q->file ? p->number < q->number
                                : p->file->header.instance < q->file->header.instance;
  return rises == 0 || rises == planes.count - 1;
}

/* Whether the planes are several passes, each an image, and if so sorts them by these. */
static gboolean
sort_into_passes (LbDicomPlanes planes)
{
  Spread whole = find_spread (planes);
  gboolean by_acquisition = FALSE;
  for (gsize i = 1; i < planes.count; i++)
    by_acquisition |= planes.at[i].frame->acquisition != planes.at->frame->acquisition;

  /* Slices that leave room for each other can be one volume, in whatever order they were taken. */
  double thickness = planes.at->frame->traits[LB_TRAIT_THICKNESS];
  gboolean fit = thickness > 0 ? thickness <= 1.1 * whole.least_gap : whole.is_even;
  if (whole.repeats > 1
      || (whole.repeats == 1 && fit
          && (!by_acquisition || planes.at->file->header.may_interleave
              || is_numbered_in_order (planes))))
    return FALSE;
  if (find_passes (planes, by_acquisition) == 1)
    return FALSE;

  /* Instance numbers alone are believed only where they give regular stacks. */
  for (LbDicomPlanes pass; take_part (&planes, &pass);)
    {
      Spread own = find_spread (pass);
      if (by_acquisition ? own.depth < 2 && whole.repeats == 1 : own.depth < 3 || !own.is_even)
        return FALSE;
    }
  return TRUE;
}

static gboolean
same_heights (LbDicomPlanes a, LbDicomPlanes b)
{
  for (gsize i = 0; i < a.count && a.count == b.count; i++)
    if (fabs (a.at[i].height - b.at[i].height) >= LB_SAME_POSITION_MM)
      return FALSE;
  return a.count == b.count;
}

static void
divide_into_passes (Division *division, LbDicomPlanes planes, const char *remarks)
{
  LbDicomLayout layout = planes.at->file->header.layout;
  if (layout == LB_DICOM_TILES || (layout == LB_DICOM_SLICES && !planes.at->frame->has_position))
    {
      add_stack (division, planes, remarks, 0);
      return;
    }
  if (!sort_into_passes (planes))
    {
      add_layers (division, planes, remarks);
      return;
    }

  /* Passes in a row over the very same slices are time points, as of a film that broke off. */
  LbDicomPlanes rest = planes, film, pass;
  take_part (&rest, &film);
  for (int number = 1; film.count > 0; number++)
    {
      LbDicomPlanes first = film;
      while (take_part (&rest, &pass) && same_heights (first, pass))
        film.count += pass.count;
      g_autofree char *more = g_strdup_printf ("%s, %s %d", remarks, _ ("acquisition"), number);
      add_layers (division, film, more);
      film = pass;
    }
}

static double
read_key (const LbDicomPlane *plane, int key)
{
  const LbDicomFrame *frame = plane->frame;
  if (key < LB_N_TRAITS)
    return frame->traits[key];
  if (key > KEY_VIEW)
    return frame->has_position ? lb_dot (frame->position, frame->axes[key - KEY_ACROSS]) : 0;
  return plane->file->header.stands_alone ? (double) (plane->number - (frame - plane->file->frames))
                                          : -1;
}

/* Whether planes at one position differ in @key, and if so sorts them into parts by it. A volume
 * whose slices merely grow thicker half way stays whole. */
static gboolean
sort_into_parts (LbDicomPlanes planes, int key)
{
  gboolean varies = FALSE;
  for (gsize i = 0; i < planes.count; i++)
    {
      planes.at[i].key = read_key (&planes.at[i], key);
      varies |= planes.at[i].key != planes.at->key;
    }
  if (!varies)
    return FALSE;

  sort_by_key (planes);
  double part = 0, previous = planes.at->key;
  for (gsize i = 0; i < planes.count; i++)
    {
      part += planes.at[i].key - previous > keys[key].tolerance;
      previous = planes.at[i].key;
      planes.at[i].key = part;
    }

  gboolean collides = FALSE;
  lb_dicom_sort_by_height (planes);
  for (gsize i = 1; i < planes.count; i++)
    collides |=
        planes.at[i].height == planes.at[i - 1].height && planes.at[i].key != planes.at[i - 1].key;
  sort_by_key (planes);
  return collides;
}

static char *
remark_on (const LbDicomPlane *plane, int key, int number, const char *remarks)
{
  if (key == LB_TRAIT_KIND)
    return g_strconcat (remarks, *plane->frame->kind ? ", " : "", plane->frame->kind, NULL);

  int instance = plane->file->header.instance;
  double value = key < LB_N_TRAITS                 ? plane->frame->traits[key]
                 : key == KEY_VIEW && instance > 0 ? instance
                                                   : number;
  return g_strdup_printf ("%s, %s %g", remarks, _ (keys[key].name), value);
}

static void
divide_by_keys (Division *division, LbDicomPlanes planes, int key, const char *remarks)
{
  while (key < N_KEYS && !sort_into_parts (planes, key))
    key++;
  if (key == N_KEYS)
    {
      divide_into_passes (division, planes, remarks);
      return;
    }

  int number = 0;
  for (LbDicomPlanes part; take_part (&planes, &part);)
    {
      g_autofree char *more = remark_on (part.at, key, ++number, remarks);
      divide_by_keys (division, part, key + 1, more);
    }
}

/* Sorts the planes by the first one that each can share an image with, and gives them heights. */
static void
sort_into_groups (LbDicomPlanes planes)
{
  /* The firsts of the groups are chained through their places, the latest at the head. */
  gsize latest = G_MAXSIZE;
  for (gsize i = 0; i < planes.count; i++)
    {
      LbDicomPlane *plane = &planes.at[i];
      gsize first = latest;
      while (first != G_MAXSIZE && !can_share_image (&planes.at[first], plane))
        first = planes.at[first].place;
      if (first == G_MAXSIZE)
        {
          plane->place = latest;
          first = latest = i;
        }

      double normal[3];
      lb_cross (planes.at[first].frame->axes[0], planes.at[first].frame->axes[1], normal);
      plane->key = (double) first;
      plane->height = plane->frame->has_position ? lb_dot (plane->frame->position, normal) : 0;
    }
  sort_by_key (planes);
}

static int
by_instance (const void *a, const void *b)
{
  const LbDicomPlane *p = ((const LbDicomStack *) a)->planes.at;
  const LbDicomPlane *q = ((const LbDicomStack *) b)->planes.at;
  int first = p->file->header.instance, second = q->file->header.instance;
  return first != second ? (first > second) - (first < second)
                         : (p->number > q->number) - (p->number < q->number);
}

static int
by_size (gconstpointer a, gconstpointer b)
{
  gsize first = ((const LbDicomStack *) a)->planes.count;
  gsize second = ((const LbDicomStack *) b)->planes.count;
  return (first < second) - (first > second);
}

static void
name_stacks (GArray *stacks)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < stacks->len; i++)
    {
      LbDicomStack *stack = &g_array_index (stacks, LbDicomStack, i);
      const char *series = stack->planes.at->file->header.series;
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, series)) + 1;
      g_hash_table_insert (counts, (gpointer) series, GUINT_TO_POINTER (count));
      stack->id = count > 1 ? g_strdup_printf ("%s-%u", series, count) : g_strdup (series);
    }
}

LbDicomStacks *
lb_dicom_divide (LbDicomFile *const *files, guint n_files, GError **error)
{
  LbDicomPlanes all = { 0 };
  for (guint i = 0; i < n_files; i++)
    all.count += files[i]->info.extent.depth;
  g_autoptr (LbDicomStacks) self = g_new0 (LbDicomStacks, 1);
  self->stacks = g_array_new (FALSE, FALSE, sizeof (LbDicomStack));
  g_array_set_clear_func (self->stacks, (GDestroyNotify) lb_dicom_stack_clear);
  all.at = self->planes = lb_try_new (LbDicomPlane, all.count, error);
  if (all.at == NULL)
    return NULL;

  for (gsize i = 0, number = 0; i < n_files; i++)
    for (int frame = 0; frame < files[i]->info.extent.depth; frame++, number++)
      all.at[number] = (LbDicomPlane){ files[i], &files[i]->frames[frame], number };
  sort_into_groups (all);

  Division division = { self->stacks };
  for (LbDicomPlanes group; take_part (&all, &group) && division.error == NULL;)
    {
      guint first = self->stacks->len;
      divide_by_keys (&division, group, 0, "");
      if (division.error == NULL)
        qsort (&g_array_index (self->stacks, LbDicomStack, first), self->stacks->len - first,
               sizeof (LbDicomStack), by_instance);
    }
  if (division.error != NULL)
    {
      g_propagate_error (error, division.error);
      return NULL;
    }

  name_stacks (self->stacks);
  g_array_sort (self->stacks, by_size); /* which is stable */
  return g_steal_pointer (&self);
}

void
lb_dicom_stacks_free (LbDicomStacks *self)
{
  g_array_unref (self->stacks);
  g_free (self->planes);
  g_free (self);
}
