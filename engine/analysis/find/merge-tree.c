#include "analysis/find/merge-tree.h"

#define NONE G_MAXUINT32
/* A neck as wide as this share of the smaller bulge parts nothing. */
#define NO_NECK 0.97f
/* Groups that differ by less than this share of their pixels are one object. */
#define LEAST_GROWTH 0.15

typedef struct
{
  LbRegion *region; /* NULL once merged into another */
  guint64 reported; /* its pixels when it was last reported */
  float peak, best_height;
  guint32 best_pass, merged_into;
} Group;

/* The boundary between two groups. */
typedef struct
{
  guint32 first, second; /* in rising order */
  float length, sum, top;
} Pass;

typedef struct
{
  const LbLandscape *landscape;
  LbRegionFunc func;
  gpointer data;
  guint32 *hill_at;
  Group *groups;
  Pass *passes;
  guint32 n_groups, n_passes;
  guint32 *slots; /* a hash table of the passes, from 1 */
  gsize n_slots;
} Tree;

static void
tree_clear (Tree *self)
{
  for (guint32 i = 0; self->groups != NULL && i < self->n_groups; i++)
    g_clear_pointer (&self->groups[i].region, lb_region_free);
  g_free (self->hill_at);
  g_free (self->groups);
  g_free (self->passes);
  g_free (self->slots);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tree, tree_clear)

/* Points each pixel to its highest neighbour, and counts the peaks. On level ground the earlier
 * pixel is the higher. */
static void
point_uphill (Tree *self)
{
  LbExtent extent = self->landscape->extent;
  const float *heights = self->landscape->heights;
  guint32 row = extent.width, slice = row * extent.height, i = 0;
  for (int z = 0; z < extent.depth; z++)
    for (int y = 0; y < extent.height; y++)
      for (int x = 0; x < extent.width; x++, i++)
        {
          self->hill_at[i] = NONE;
          if (heights[i] == -INFINITY)
            continue;
          guint32 near[] = { i - row * (y > 0),
                             i - (x > 0),
                             i,
                             i + (x + 1 < extent.width),
                             i + row * (y + 1 < extent.height),
                             i + slice * (z + 1 < extent.depth) };
          guint32 best = i - slice * (z > 0);
          for (gsize n = 0; n < G_N_ELEMENTS (near); n++)
            if (heights[near[n]] > heights[best]
                || (heights[near[n]] == heights[best] && near[n] < best))
              best = near[n];
          self->hill_at[i] = best;
          self->n_groups += best == i;
        }
}

/* Replaces the pointers by the hills' numbers. The top bit tells the two apart meanwhile. */
static void
number_hills (Tree *self, gsize count)
{
  const guint32 numbered = 1U << 31;
  guint32 *hill_at = self->hill_at, n_hills = 0;
  for (guint32 i = 0; i < count; i++)
    {
      guint32 top = i;
      while (hill_at[top] < numbered && hill_at[top] != top)
        top = hill_at[top];
      if (hill_at[top] == top)
        {
          self->groups[n_hills] =
              (Group){ .peak = self->landscape->heights[top], .merged_into = n_hills };
          hill_at[top] = numbered | n_hills++;
        }
      for (guint32 at = i, next; at != top; at = next)
        next = hill_at[at], hill_at[at] = hill_at[top];
    }
  for (gsize i = 0; i < count; i++)
    hill_at[i] = hill_at[i] == NONE ? NONE : hill_at[i] - numbered;
}

static void
add_pass (Tree *self, Pass pass)
{
  guint32 first = MIN (pass.first, pass.second), second = MAX (pass.first, pass.second);
  gsize slot = (((guint64) first << 32 | second) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> 30;
  for (; self->slots[slot &= self->n_slots - 1] != 0; slot++)
    {
      Pass *old = &self->passes[self->slots[slot] - 1];
      if (old->first == first && old->second == second)
        {
          old->length += pass.length, old->sum += pass.sum, old->top = MAX (old->top, pass.top);
          return;
        }
    }
  self->passes[self->n_passes++] = (Pass){ first, second, pass.length, pass.sum, pass.top };
  self->slots[slot] = self->n_passes;
}

/* Counts the pixel faces between hills, and once there is room, adds them to the passes. */
static gsize
cross_boundaries (Tree *self)
{
  LbExtent extent = self->landscape->extent;
  const float *heights = self->landscape->heights;
  gsize row = extent.width, slice = row * extent.height, i = 0, count = 0;
  for (int z = 0; z < extent.depth; z++)
    for (int y = 0; y < extent.height; y++)
      for (int x = 0; x < extent.width; x++, i++)
        {
          guint32 own = self->hill_at[i];
          gsize before[] = { i - (x > 0), i - row * (y > 0), i - slice * (z > 0) };
          for (int a = 0; own != NONE && a < 3; a++)
            {
              guint32 other = self->hill_at[before[a]];
              if (other == own || other == NONE)
                continue;
              count++;
              float height = MIN (heights[i], heights[before[a]]);
              if (self->passes != NULL)
                add_pass (self, (Pass){ own, other, 1, height, height });
            }
        }
  return count;
}

static void
collect_runs (Tree *self)
{
  LbExtent extent = self->landscape->extent;
  for (guint32 i = 0; i < self->n_groups; i++)
    self->groups[i].region = lb_region_new (1);
  const guint32 *row = self->hill_at;
  for (int z = 0; z < extent.depth; z++)
    for (int y = 0; y < extent.height; y++, row += extent.width)
      for (int x = 0, first = 0; x < extent.width; first = x)
        {
          while (x < extent.width && row[x] == row[first])
            x++;
          if (row[first] != NONE)
            lb_region_add (self->groups[row[first]].region, (LbRun){ first, y, z, x - first });
        }
}

static void
size_table (Tree *self, gsize n_passes)
{
  for (self->n_slots = 2; self->n_slots < 2 * n_passes;)
    self->n_slots *= 2;
}

static gboolean
plant (Tree *self, GError **error)
{
  LbExtent extent = self->landscape->extent;
  if ((self->hill_at = lb_try_new (guint32, lb_extent_count (extent), error)) == NULL)
    return FALSE;
  point_uphill (self);
  if ((self->groups = lb_try_new (Group, self->n_groups + 1, error)) == NULL)
    return FALSE;
  number_hills (self, lb_extent_count (extent));

  gsize n_faces = cross_boundaries (self);
  size_table (self, n_faces);
  if ((self->slots = lb_try_new (guint32, self->n_slots, error)) == NULL
      || (self->passes = lb_try_new (Pass, n_faces + 1, error)) == NULL
      || !lb_memory_check (512.0 * self->n_groups + 16.0 * (double) n_faces
                               + (double) lb_extent_count (extent),
                           error))
    return FALSE;
  cross_boundaries (self);
  collect_runs (self);
  g_clear_pointer (&self->hill_at, g_free);
  return TRUE;
}

static void
report (const Tree *self, Group *group)
{
  guint64 pixels = group->region->pixels;
  if (pixels >= self->landscape->min_pixels && pixels <= self->landscape->max_pixels)
    self->func (group->region, self->data);
  group->reported = pixels;
}

static void
merge (Tree *self, const Pass *pass)
{
  Group *pair[] = { &self->groups[pass->first], &self->groups[pass->second] };
  gboolean is_real = !self->landscape->by_necks || pair[0]->best_height < NO_NECK;
  for (int k = 0; is_real && k < 2; k++)
    {
      double pixels = (double) pair[k]->region->pixels;
      if ((double) pair[1 - k]->region->pixels > LEAST_GROWTH * pixels
          || pixels > (1 + 2 * LEAST_GROWTH) * (double) pair[k]->reported)
        report (self, pair[k]);
    }
  LbRegion *both = lb_region_join (pair[0]->region, pair[1]->region);
  g_clear_pointer (&pair[0]->region, lb_region_free);
  g_clear_pointer (&pair[1]->region, lb_region_free);
  pair[0]->region = both;
  pair[0]->peak = MAX (pair[0]->peak, pair[1]->peak);
  pair[0]->reported = MAX (pair[0]->reported, pair[1]->reported);
  pair[1]->merged_into = pass->first;
}

/* Merges the groups that are each other's best neighbour. The highest pass of all is always such a
 * pair's, so every round gets on. */
static void
merge_round (Tree *self)
{
  Group *groups = self->groups;
  guint32 count = self->n_passes;
  for (guint32 i = 0; i < count; i++)
    groups[self->passes[i].first].best_pass = groups[self->passes[i].second].best_pass = NONE;
  for (guint32 i = 0; i < count; i++)
    {
      Pass pass = self->passes[i];
      Group *pair[] = { &groups[pass.first], &groups[pass.second] };
      float height = self->landscape->by_necks ? pass.top / MIN (pair[0]->peak, pair[1]->peak)
                                               : pass.sum / pass.length;
      for (int k = 0; k < 2; k++)
        if (pair[k]->best_pass == NONE || height > pair[k]->best_height)
          pair[k]->best_pass = i, pair[k]->best_height = height;
    }
  for (guint32 i = 0; i < count; i++)
    if (groups[self->passes[i].first].best_pass == i
        && groups[self->passes[i].second].best_pass == i)
      merge (self, &self->passes[i]);

  /* A group that is too large drops out, which bounds the work for each pixel. */
  size_table (self, count);
  memset (self->slots, 0, self->n_slots * sizeof *self->slots);
  self->n_passes = 0;
  for (guint32 i = 0; i < count; i++)
    {
      Pass pass = self->passes[i];
      pass.first = groups[pass.first].merged_into, pass.second = groups[pass.second].merged_into;
      if (pass.first != pass.second
          && MAX (groups[pass.first].region->pixels, groups[pass.second].region->pixels)
                 <= self->landscape->max_pixels)
        add_pass (self, pass);
    }
}

gboolean
lb_landscape_for_each_group (const LbLandscape *self, LbRegionFunc func, gpointer data, LbJob *job,
                             GError **error)
{
  g_auto (Tree) tree = { self, func, data };
  if (!plant (&tree, error))
    return FALSE;
  while (tree.n_passes > 0)
    {
      if (!lb_job_check (job, error) || !lb_memory_check (64.0 * tree.n_passes, error))
        return FALSE;
      merge_round (&tree);
    }
  for (guint32 i = 0; i < tree.n_groups; i++)
    if (tree.groups[i].region != NULL)
      report (&tree, &tree.groups[i]);
  return TRUE;
}
