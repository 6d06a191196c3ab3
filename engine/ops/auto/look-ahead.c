#include "ops/auto/look-ahead.h"

#include "ops/auto/view.h"
#include "ops/job-network.h"

/* A view narrower than this share of the area is for objects too small to be seen there. */
#define LEAST_SHARE 16
/* Leaves a third of the CPU's cache to the views that cannot be foreseen. */
#define MOST_VIEWS 24

typedef struct
{
  LbBox box;
  double distance;
} Wish;

static int
compare_wishes (gconstpointer a, gconstpointer b)
{
  double difference = ((const Wish *) a)->distance - ((const Wish *) b)->distance;
  return (difference > 0) - (difference < 0);
}

static gboolean
is_wished (const GArray *wishes, LbBox box)
{
  for (guint i = 0; i < wishes->len; i++)
    if (memcmp (&g_array_index (wishes, Wish, i).box, &box, sizeof box) == 0)
      return TRUE;
  return FALSE;
}

/* Adds the views of one @side, at the distance of the nearest dab that would get each. */
static void
add_wishes (GArray *wishes, const LbAutoOutlook *outlook, LbBox area, int side, double delay)
{
  int step = side / 2, margin = step / 2;

  for (int row = (area.y + margin) / step; row * step - margin < area.y + area.height; row++)
    for (int column = (area.x + margin) / step; column * step - margin < area.x + area.width;
         column++)
      {
        LbBox dabs = { column * step - margin, row * step - margin, 0, step, step, 1 };
        Wish wish = { lb_auto_place_view (outlook->image->info.extent, dabs, side),
                      delay
                          + hypot (outlook->x - CLAMP (outlook->x, dabs.x, dabs.x + step - 1),
                                   outlook->y - CLAMP (outlook->y, dabs.y, dabs.y + step - 1)) };
        g_array_append_val (wishes, wish);
      }
}

static GArray *
list_views (const LbAutoOutlook *outlook)
{
  LbExtent extent = outlook->image->info.extent;
  LbBox area = lb_box_intersect (outlook->area, lb_box_whole (extent));
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Wish));
  GArray *chosen = g_array_new (FALSE, FALSE, sizeof (Wish));
  int longest = MAX (area.width, area.height);

  /* Every dab needs its first view, and only some need a second. */
  for (int side = LB_AUTO_DAB_VIEW / 2;
       !lb_box_is_empty (area) && (side <= LB_AUTO_DAB_VIEW || side / 2 < longest); side *= 2)
    if (side >= longest / LEAST_SHARE)
      add_wishes (all, outlook, area, side, side == LB_AUTO_DAB_VIEW ? 0 : LB_AUTO_DAB_VIEW / 4);
  g_array_sort (all, compare_wishes);
  for (guint i = 0; i < all->len && chosen->len < MOST_VIEWS; i++)
    if (!is_wished (chosen, g_array_index (all, Wish, i).box))
      g_array_append_val (chosen, g_array_index (all, Wish, i));
  return chosen;
}

gboolean
lb_auto_encode_ahead (LbJob *job, const LbAutoOutlook *outlook, guint rank, GError **error)
{
  g_autoptr (GArray) wishes = list_views (outlook);
  g_autoptr (LbNetwork) network = NULL;
  LbAutoClipping clipping[LB_MAX_CHANNELS];

  if (outlook->image->info.extent.depth > 1 || rank >= wishes->len)
    return FALSE;
  lb_auto_find_clipping (outlook->image, clipping);
  if (!lb_auto_narrow_clipping (clipping, outlook->image->info.channels, outlook->range, error)
      || !lb_job_open_network (job, &network, error) || network == NULL)
    return FALSE;

  LbAutoViewer viewer = { network, outlook->image, clipping, lb_job_get_cancellable (job) };
  g_autoptr (LbAutoView) view =
      lb_auto_view_new (&viewer, g_array_index (wishes, Wish, rank).box, error);
  return view != NULL;
}
