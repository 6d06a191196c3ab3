#include "analysis/find/proposals.h"

#include "analysis/find/finder.h"

/* The best F1 comes from taking whatever has two chances in five, so that is a likeness of 0.5. */
#define LIKENESS_SHIFT 0.5f

LbProposals *
lb_proposals_new (LbExtent extent, guint room, GError **error)
{
  LbProposals *self = lb_try_alloc (1, sizeof *self + room * sizeof (float), error);
  if (self != NULL)
    self->labels = lb_tile_map_new_labels (extent);
  return self;
}

void
lb_proposals_free (LbProposals *self)
{
  lb_tile_map_unref (self->labels);
  g_free (self);
}

guint
lb_proposals_count_alike (const LbProposals *self, double likeness)
{
  guint count = 0;
  while (count < self->count && self->likeness[count] >= likeness)
    count++;
  return count;
}

void
lb_proposals_accept (const LbProposals *self, guint count, LbLabel first, LbTileMap *labels)
{
  g_return_if_fail (lb_extent_equal (labels->extent, self->labels->extent));
  for (int t = 0; t < labels->n_tiles; t++)
    {
      const LbCell *from = self->labels->tiles[t];
      LbCell *to = NULL;
      for (int i = 0; from != NULL && i < LB_TILE_CELLS; i++)
        if (from[i].label != 0 && from[i].label <= count)
          {
            to = to ? to : lb_tile_map_edit (labels, t);
            to[i].label = first + from[i].label - 1;
          }
    }
}

static void
fill_holes (LbRegion **region)
{
  g_autoptr (GPtrArray) holes = lb_region_holes (*region);
  for (guint i = 0; i < holes->len; i++)
    {
      g_autoptr (LbRegion) before = *region;
      *region = lb_region_join (before, holes->pdata[i]);
    }
}

static LbRegion *
keep_free_part (const LbRegion *region, LbExtent extent, const guint8 *taken)
{
  LbRegion *part = lb_region_new (region->label);
  for (guint r = 0; r < region->runs->len; r++)
    {
      LbRun run = lb_region_runs (region)[r];
      const guint8 *row = taken + lb_box_offset (lb_box_whole (extent), run.x, run.y, run.z);
      for (int x = 0; x < run.length; x++)
        {
          int first = x;
          while (x < run.length && !row[x])
            x++;
          lb_region_add (part, (LbRun){ run.x + first, run.y, run.z, x - first });
        }
    }
  return part;
}

/* Adds the largest piece of what is still free of @candidate, on the image's grid. */
static gboolean
propose (LbProposals *self, const LbCandidate *candidate, const LbScaleSpace *space,
         gboolean has_holes, guint8 *taken, GError **error)
{
  LbExtent extent = space->image_extent;
  g_autoptr (LbRegion) whole =
      candidate->exact ? lb_region_duplicate (candidate->exact)
                       : lb_region_regrid (candidate->region, space->extent, extent, error);
  if (whole == NULL
      || !lb_memory_check (4.0 * (whole->box.width + 2 * LB_TILE_SIDE)
                               * (whole->box.height + 2 * LB_TILE_SIDE) * whole->box.depth,
                           error))
    return FALSE;
  if (!has_holes && whole->pixels > 0)
    fill_holes (&whole);
  g_autoptr (LbRegion) part = keep_free_part (whole, extent, taken);
  g_autoptr (GPtrArray) pieces = lb_region_split (part, LB_TOUCH_SIDES);
  const LbRegion *piece = lb_regions_largest (pieces);
  if (piece == NULL || 2 * piece->pixels < whole->pixels)
    return TRUE;
  self->likeness[self->count++] = lb_sigmoid (candidate->logit + LIKENESS_SHIFT);
  lb_region_paint (piece, self->labels, self->count);
  lb_region_mark (piece, extent, taken, TRUE);
  return TRUE;
}

LbProposals *
lb_proposals_choose (const LbSearch *search, const LbRanking *ranking, GPtrArray *candidates,
                     LbJob *job, GError **error)
{
  const LbScaleSpace *space = ranking->space;
  g_autofree guint8 *taken = lb_search_mark_taken (search, error);
  g_autofree guint8 *covered = taken ? lb_taken_on_grid (taken, space, error) : NULL;
  if (covered == NULL)
    return NULL;

  g_autoptr (GPtrArray) chosen = lb_candidates_choose (candidates, space->extent, covered);
  g_autoptr (LbProposals) self = lb_proposals_new (space->image_extent, chosen->len, error);
  for (guint i = 0; self != NULL && i < chosen->len; i++)
    if (!lb_job_check (job, error)
        || !propose (self, chosen->pdata[i], space, ranking->reference->has_holes != 0, taken,
                     error))
      return NULL;
  return g_steal_pointer (&self);
}

gboolean
lb_proposals_preview (const LbSearch *search, const LbRanking *ranking, GPtrArray *candidates,
                      LbJob *job, GError **error)
{
  LbProposals *self = lb_proposals_choose (search, ranking, candidates, job, error);
  if (self != NULL)
    search->preview (self, search->preview_data);
  return self != NULL;
}
