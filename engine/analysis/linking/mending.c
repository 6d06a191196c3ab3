/* Outlines that the tracks correct: two objects found as one, one as two, or one not at all. */
#include "analysis/linking/steps.h"
#include "analysis/region-tools.h"

#define MOST_PARTS 4
/* Shares of an object: that its host must cover, that it must get when that is cut up, and that
 * must be left of its pixels and its relief where it is bridged. */
#define LEAST_COVER 0.2
#define LEAST_PART 0.4
#define LEAST_LEFT 0.5
/* A host must exceed the largest of its tracks by this share of the others. */
#define LEAST_GROWTH 0.3
/* With this share of the usual size, an object is no fragment. */
#define WHOLE_SHARE 0.75

/* The tracks that one spot seems to hold. */
typedef struct
{
  LbSpot *sources[MOST_PARTS];
  int count;
} Claims;

/* The spot of @now that covers most of where @lost should be, if that is enough. */
static LbSpot *
find_host (const LbSpot *lost, const LbCrowd *now)
{
  LbSpot *nearest[LB_NEIGHBOURS], *host = NULL;
  g_autoptr (LbRegion) moved = lb_spot_move (lost, now, lost->expected);
  double most = LEAST_COVER * lost->pixels;
  lb_crowd_find_neighbours (now, lost->expected, nearest);
  for (int n = 0; n < LB_NEIGHBOURS && nearest[n] != NULL; n++)
    {
      double common = (double) lb_regions_count_common (moved, nearest[n]->region, 0, 0);
      if (common > most)
        most = common, host = nearest[n];
    }
  return host != NULL && host->origin == LB_SPOT_FOUND ? host : NULL;
}

/* The squared distance from a spot's centre, counted in its own spread that way. */
static double
measure_depth (const LbSpot *spot, const double offset[3])
{
  double adjugate[3][3], depth = 0;
  for (int a = 0; a < 3; a++)
    lb_cross (spot->spread[(a + 1) % 3], spot->spread[(a + 2) % 3], adjugate[a]);
  for (int a = 0; a < 3; a++)
    depth += offset[a] * lb_dot (adjugate[a], offset);
  return depth / lb_dot (adjugate[0], spot->spread[0]);
}

/* Gives each pixel to the source whose shape it lies deepest in, and then moves each of @centres to
 * the middle of what it got. */
static void
share_out (const LbRegion *whole, const Claims *claims, const double steps[3], double centres[][3],
           LbRegion **parts)
{
  double sums[MOST_PARTS][3] = { { 0 } };
  for (int k = 0; k < claims->count; k++)
    {
      g_clear_pointer (&parts[k], lb_region_free);
      parts[k] = lb_region_new (0);
    }
  for (guint r = 0; r < whole->runs->len; r++)
    for (LbRun run = lb_region_runs (whole)[r]; run.length > 0; run.x++, run.length--)
      {
        double at[] = { run.x * steps[0], run.y * steps[1], run.z * steps[2] }, least = INFINITY;
        int best = 0;
        for (int k = 0; k < claims->count; k++)
          {
            double offset[] = { at[0] - centres[k][0], at[1] - centres[k][1],
                                at[2] - centres[k][2] };
            double depth = measure_depth (claims->sources[k], offset);
            if (depth < least)
              least = depth, best = k;
          }
        lb_region_add (parts[best], (LbRun){ run.x, run.y, run.z, 1 });
        for (int a = 0; a < 3; a++)
          sums[best][a] += at[a];
      }
  for (int k = 0; k < claims->count; k++)
    for (int a = 0; a < 3 && parts[k]->pixels > 0; a++)
      centres[k][a] = sums[k][a] / (double) parts[k]->pixels;
}

/* Cuts @host into a spot for each source, starting from @centres, unless one would get too little.
 * The first is @host itself. */
static gboolean
cut_up (LbCrowd *crowd, LbSpot *host, const Claims *claims, double centres[][3], LbSpot **spots)
{
  LbRegion *parts[MOST_PARTS] = { NULL };
  for (int round = 0; round < 4; round++)
    share_out (host->region, claims, crowd->steps, centres, parts);

  gboolean is_fair = TRUE;
  for (int k = 0; k < claims->count; k++)
    is_fair &= (double) parts[k]->pixels > LEAST_PART * claims->sources[k]->pixels;
  for (int k = 0; k < claims->count; k++)
    if (!is_fair)
      lb_region_free (parts[k]);
    else
      {
        if (k == 0)
          lb_crowd_reshape (crowd, host, parts[k]);
        spots[k] = k == 0 ? host : lb_crowd_add (crowd, parts[k], LB_SPOT_PARTED, host->time_point);
        spots[k]->origin = LB_SPOT_PARTED, spots[k]->evidence = 0, spots[k]->doubt = 0;
      }
  return is_fair;
}

static void
part (LbCrowd *now, LbSpot *host, const Claims *claims)
{
  LbSpot *spots[MOST_PARTS];
  double centres[MOST_PARTS][3];
  double sum = 0, most = 0;
  for (int k = 0; k < claims->count; k++)
    {
      memcpy (centres[k], claims->sources[k]->expected, sizeof centres[k]);
      sum += claims->sources[k]->own_pixels, most = MAX (most, claims->sources[k]->own_pixels);
    }
  if (host->pixels < most + LEAST_GROWTH * (sum - most)
      || !cut_up (now, host, claims, centres, spots))
    return;

  lb_spot_unlink (host);
  for (int k = 0; k < claims->count; k++)
    lb_spot_link (spots[k], claims->sources[k]);
}

gboolean
lb_crowd_divide_sooner (LbCrowd *crowd, LbSpot *mother)
{
  Claims claims = { { mother->after[0], mother->after[1] }, 2 };
  LbSpot *halves[MOST_PARTS];
  double centres[MOST_PARTS][3];
  for (int k = 0; k < 2; k++)
    for (int a = 0; a < 3; a++)
      centres[k][a] =
          mother->centre[a] + (claims.sources[k]->centre[a] - claims.sources[!k]->centre[a]) / 2;
  if (!cut_up (crowd, mother, &claims, centres, halves))
    return FALSE;

  lb_spot_unlink (claims.sources[1]);
  lb_spot_link (claims.sources[1], halves[1]);
  lb_spot_link (halves[1], mother->before);
  lb_crowd_sort (crowd);
  return TRUE;
}

/* Cells do not fuse, but an object that was found in two pieces does. So a small one is cut from
 * another only for as long as it was seen apart. */
static gboolean
may_be_parted (const LbSpot *spot, const LbCrowd *now)
{
  return spot->credit > 0 || (spot->trust >= 0 && spot->pixels > WHOLE_SHARE * now->usual_pixels);
}

void
lb_crowd_part_merged (const LbCrowd *before, LbCrowd *now)
{
  guint count = now->spots->len;
  g_autofree Claims *claims = g_new0 (Claims, count + 1);
  for (guint i = 0; i < before->spots->len; i++)
    {
      LbSpot *lost = lb_crowd_spot (before, i);
      LbSpot *host =
          lost->after[0] == NULL && may_be_parted (lost, now) ? find_host (lost, now) : NULL;
      if (host == NULL || (host->before != NULL && !may_be_parted (host->before, now)))
        continue;
      Claims *own = &claims[host->index];
      if (own->count == 0 && host->before != NULL)
        own->sources[own->count++] = host->before;
      if (own->count < MOST_PARTS)
        own->sources[own->count++] = lost;
    }
  for (guint i = 0; i < count; i++)
    if (claims[i].count > 1)
      part (now, lb_crowd_spot (now, i), &claims[i]);
  lb_crowd_sort (now);
}

/* The pixels of @region that no spot of @crowd has. */
static LbRegion *
keep_free_part (const LbRegion *region, const LbCrowd *crowd)
{
  g_auto (LbFloatBox) own = lb_float_box_new (region->box, region, 1, 0);
  for (guint i = 0; i < crowd->spots->len; i++)
    {
      const LbRegion *other = lb_crowd_spot (crowd, i)->region;
      if (lb_box_is_empty (lb_box_intersect (other->box, own.box)))
        continue;
      for (guint r = 0; r < other->runs->len; r++)
        {
          LbRun run = lb_region_runs (other)[r];
          LbBox row = lb_box_intersect ((LbBox){ run.x, run.y, run.z, run.length, 1, 1 }, own.box);
          if (!lb_box_is_empty (row))
            memset (own.values + lb_box_offset (own.box, row.x, row.y, row.z), 0,
                    row.width * sizeof (float));
        }
    }
  return lb_float_box_above (&own, 0.5f, 0);
}

/* The new spot has an outline only where the image shows something like @from there. */
static LbSpot *
stand_in (LbCrowd *crowd, int time_point, const LbSpot *from, const double centre[3])
{
  g_autoptr (LbRegion) moved = lb_spot_move (from, crowd, centre);
  LbRegion *vacant = moved->pixels > 0 ? keep_free_part (moved, crowd) : lb_region_new (0);
  LbSpot *spot = lb_crowd_add (crowd, vacant, LB_SPOT_BRIDGED, time_point);
  if (spot->pixels < LEAST_LEFT * from->pixels || crowd->image == NULL
      || spot->relief < LEAST_LEFT * from->relief)
    {
      lb_crowd_reshape (crowd, spot, lb_region_new (0));
      spot->pixels = from->pixels, spot->diameter = from->diameter, spot->contrast = from->contrast;
      memcpy (spot->spread, from->spread, sizeof spot->spread);
      memcpy (spot->centre, centre, sizeof spot->centre);
    }
  spot->own_pixels = from->own_pixels;
  spot->trust = from->trust, spot->credit = from->credit, spot->age = from->age;
  return spot;
}

void
lb_crowds_bridge (LbCrowd *const *between, LbSpot *from, LbSpot *to)
{
  int span = to->time_point - from->time_point;
  LbSpot *last = from;
  for (int i = 1; i < span; i++)
    {
      double centre[3];
      for (int a = 0; a < 3; a++)
        centre[a] = from->centre[a] + (to->centre[a] - from->centre[a]) * i / span;
      LbSpot *spot = stand_in (between[i - 1], from->time_point + i, from, centre);
      memcpy (spot->expected, centre, sizeof centre);
      lb_spot_link (spot, last);
      last = spot;
    }
  lb_spot_link (to, last);
}

gboolean
lb_crowd_absorb (const LbCrowd *crowd, LbSpot *spot, LbSpot *fragment)
{
  guint64 contact = 0;
  for (int dy = -2; dy <= 2; dy += 2)
    for (int dx = -2; dx <= 2; dx += 2)
      contact += lb_regions_count_common (spot->region, fragment->region, dx, dy);
  if (contact == 0 || spot->origin == LB_SPOT_GIVEN || fragment->origin == LB_SPOT_GIVEN)
    return FALSE;

  lb_crowd_reshape (crowd, spot, lb_region_join (spot->region, fragment->region));
  lb_crowd_reshape (crowd, fragment, lb_region_new (0));
  return TRUE;
}
