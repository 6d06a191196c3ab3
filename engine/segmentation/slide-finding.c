#include "segmentation/slide-finding.h"

#include "analysis/maps.h"
#include "core/labels.h"
#include "ops/job-network.h"
#include "segmentation/tissue.h"

/* These are in pixels of the scale that is searched at. */
#define TILE_SIDE 1024
#define LEAST_MARGIN 48
#define LEAST_DIAMETER 32.0
#define MOST_DIAMETER 128.0
#define PATCH_SIDE 768

/* In diameters of a typical object. One of twice that width still fits in its tile. */
#define MARGIN 2.5
/* How many times larger or smaller an example's area may be than the model's. */
#define EXAMPLE_RATIO 8
#define PATCHES_ACROSS 2
#define LEARNING_SHARE 0.02

typedef struct
{
  const LbSegmentation *segmentation;
  LbSlideSearch *request;
  LbJob *job;
  LbNetwork *network;
  GPtrArray *objects;
  GPtrArray *examples; /* borrowed from them */
  int scale;
  LbFinder *finder; /* for that scale */
} Search;

static void
clear_search (Search *self)
{
  g_clear_pointer (&self->network, lb_network_unref);
  g_clear_pointer (&self->objects, g_ptr_array_unref);
  g_clear_pointer (&self->examples, g_ptr_array_unref);
  g_clear_pointer (&self->finder, lb_finder_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, clear_search)

static LbBox
find_center (const LbFootprint *one)
{
  LbBox box = lb_footprint_get_box (one);
  return (LbBox){ box.x + box.width / 2, box.y + box.height / 2, 0, 1, 1, 1 };
}

static void
choose_examples (Search *self)
{
  const GPtrArray *all = self->objects;
  const LbFinder *given = self->request->finding->finder;
  const LbFootprint *model = lb_footprints_find (all, self->request->model);
  model = model || all->len == 0 ? model : all->pdata[all->len - 1];
  self->examples = g_ptr_array_new ();
  for (guint i = 0; given == NULL && i < all->len; i++)
    if (lb_footprint_size_ratio (all->pdata[i], (double) lb_footprint_get_area (model))
        <= EXAMPLE_RATIO)
      g_ptr_array_add (self->examples, all->pdata[i]);

  self->scale = self->request->scale > 0 ? self->request->scale
                : model && !given        ? model->scale
                                         : 1;
  double diameter = given   ? lb_finder_get_diameter (given)
                    : model ? sqrt (4 * (double) lb_footprint_get_area (model) / G_PI)
                            : 0;
  while (self->request->scale == 0 && self->scale < LB_MAX_SIDE / (4 * TILE_SIDE)
         && diameter / self->scale > (given ? 2 * LEAST_DIAMETER : MOST_DIAMETER))
    self->scale *= 2;
}

static LbImage *
read_pixels (const Search *self, LbPortion portion, GError **error)
{
  g_autoptr (LbImage) image =
      lb_slide_read (self->segmentation->slide, portion, lb_job_get_cancellable (self->job), error);
  if (image == NULL)
    return NULL;
  LbImageInfo whole = self->segmentation->whole;
  whole.geometry = lb_segmentation_whole_geometry (self->segmentation);
  image->info = lb_portion_describe (portion, &whole);
  return lb_pick_channel (image, self->segmentation->settings.channel, error);
}

/* A patch of the size @extent, as nearly round @center as the slide allows. */
static LbPortion
place_patch (const Search *self, LbBox center, LbExtent extent)
{
  LbExtent whole = self->segmentation->whole.extent;
  int scale = self->scale;
  int x = CLAMP (center.x / scale - extent.width / 2, 0,
                 LB_CEIL_DIV (whole.width, scale) - extent.width);
  int y = CLAMP (center.y / scale - extent.height / 2, 0,
                 LB_CEIL_DIV (whole.height, scale) - extent.height);
  return lb_portion_around (
      (LbBox){ x * scale, y * scale, 0, extent.width * scale, extent.height * scale, 1 }, scale,
      whole);
}

/* The latest examples first, since those are what the user has in mind. */
static int
place_patches (const Search *self, LbExtent extent, LbPortion *patches)
{
  int count = 0;
  for (guint i = self->examples->len; i-- > 0 && count < PATCHES_ACROSS * PATCHES_ACROSS;)
    {
      gboolean is_seen = FALSE;
      LbBox box = lb_box_intersect (lb_footprint_get_box (self->examples->pdata[i]),
                                    lb_box_whole (self->segmentation->whole.extent));
      for (int k = 0; k < count; k++)
        is_seen |= lb_box_contains (patches[k].box, box);
      if (!is_seen)
        patches[count++] = place_patch (self, find_center (self->examples->pdata[i]), extent);
    }
  return count;
}

/* An example that the patch's border cuts would teach a wrong shape. */
static gboolean
paste_patch (const Search *self, LbPortion patch, LbBox place, LbImage *sheet, LbTileMap *labels,
             GError **error)
{
  g_autoptr (LbImage) pixels = read_pixels (self, patch, error);
  g_autofree LbLabel *cells =
      pixels ? lb_try_new (LbLabel, lb_extent_count (pixels->info.extent), error) : NULL;
  if (cells == NULL)
    return FALSE;

  gsize size = sheet->info.channels * lb_sample_size (sheet->info.type);
  for (gsize y = 0; y < (gsize) place.height; y++)
    memcpy ((guint8 *) sheet->data + ((place.y + y) * sheet->info.extent.width + place.x) * size,
            (const guint8 *) pixels->data + y * place.width * size, place.width * size);

  LbBox whole = lb_box_whole (self->segmentation->whole.extent);
  for (guint i = 0; i < self->examples->len; i++)
    if (lb_box_contains (patch.box,
                         lb_box_intersect (lb_footprint_get_box (self->examples->pdata[i]), whole)))
      lb_footprint_paint (self->examples->pdata[i], patch, LB_COVER_CENTER, (LbBox){ 0 }, cells);

  /* Patches may overlap, and an example in two of them must count as two objects. */
  g_autoptr (LbTileMap) own = lb_tile_map_new_labels (pixels->info.extent);
  lb_tile_map_write (own, lb_box_whole (own->extent), cells);
  lb_map_renumber (own, lb_labels_max (labels) + 1);
  lb_tile_map_read (own, lb_box_whole (own->extent), cells);
  lb_tile_map_write (labels, place, cells);
  return TRUE;
}

/* The examples may lie far apart, so patches round them are laid side by side as one image. With no
 * examples, the patch is @richest. */
static LbFinder *
learn (const Search *self, LbBox richest, GError **error)
{
  LbExtent whole = self->segmentation->whole.extent;
  LbExtent extent = { MIN (PATCH_SIDE, LB_CEIL_DIV (whole.width, self->scale)),
                      MIN (PATCH_SIDE, LB_CEIL_DIV (whole.height, self->scale)), 1 };
  LbPortion patches[PATCHES_ACROSS * PATCHES_ACROSS] = { place_patch (
      self, (LbBox){ richest.x + richest.width / 2, richest.y + richest.height / 2 }, extent) };
  int count = place_patches (self, extent, patches);
  count = MAX (count, 1);

  g_autoptr (LbImage) first = read_pixels (self, patches[0], error);
  if (first == NULL)
    return NULL;
  int across = count % PATCHES_ACROSS == 0 ? PATCHES_ACROSS : count;
  LbImageInfo info = first->info;
  info.extent = (LbExtent){ across * extent.width, count / across * extent.height, 1 };
  gpointer samples;
  g_autoptr (LbImage) sheet = lb_image_alloc (&info, &samples, error);
  g_autoptr (LbTileMap) labels = lb_tile_map_new_labels (info.extent);
  for (int i = 0; sheet != NULL && i < count; i++)
    if (!paste_patch (self, patches[i],
                      (LbBox){ i % across * extent.width, i / across * extent.height, 0,
                               extent.width, extent.height, 1 },
                      sheet, labels, error))
      return NULL;

  if (self->examples->len > 0 && sheet != NULL && lb_map_is_blank (labels))
    lb_fail (error, LB_ERROR_INVALID,
             _ ("The examples are too large or too scattered. Make each an object of its own"));
  else if (sheet != NULL)
    return lb_finder_learn (&(LbSearch){ sheet, labels, .network = self->network }, self->job,
                            error);
  return NULL;
}

/* What nothing may overlap: the objects of about the size that is sought, and what is left out. */
static LbTileMap *
paint_taken (const Search *self, LbPortion tile, GError **error)
{
  double area = G_PI / 4 * pow (lb_finder_get_diameter (self->finder) * self->scale, 2);
  g_autoptr (GPtrArray) near = lb_footprints_near (self->objects, tile.box);
  g_autoptr (GPtrArray) taken = lb_footprints_near (self->request->found, tile.box);
  for (guint i = 0; i < near->len; i++)
    if (lb_footprint_size_ratio (near->pdata[i], area) <= LB_NESTING_RATIO)
      g_ptr_array_add (taken, near->pdata[i]);
  return lb_footprints_paint (taken, tile, LB_COVER_CENTER, error);
}

/* Two tiles may see an object on their seam a little differently, so both would take it, and the
 * second finds its place taken. */
static gboolean
belongs_to_tile (const Search *self, const LbFootprint *one, LbBox core, LbPortion tile)
{
  LbExtent whole = self->segmentation->whole.extent;
  LbBox center = find_center (one);
  int slack = (int) (lb_finder_get_diameter (self->finder) * self->scale / 2);
  LbBox left_out = self->request->finding->left_out;
  return lb_box_contains (tile.box, lb_box_grow (lb_footprint_get_box (one), 1, whole))
         && lb_box_contains (lb_box_grow (core, slack, whole), center)
         && (lb_box_is_empty (left_out) || !lb_footprint_meets (one, left_out))
         && (self->request->region == NULL || lb_footprint_meets (self->request->region, center));
}

static gboolean
search_tile (const Search *self, LbBox core, GError **error)
{
  LbExtent whole = self->segmentation->whole.extent;
  int margin =
      (int) CLAMP (MARGIN * lb_finder_get_diameter (self->finder), LEAST_MARGIN, TILE_SIDE);
  LbPortion tile =
      lb_portion_around (lb_box_grow (core, margin * self->scale, whole), self->scale, whole);
  LbMemoryMark mark = lb_memory_mark ();
  g_autoptr (LbImage) image = read_pixels (self, tile, error);
  g_autoptr (LbTileMap) taken = image ? paint_taken (self, tile, error) : NULL;
  LbSearch search = { image, taken, .network = self->network,
                      .keeps_levels = self->request->has_learnt };
  g_autoptr (LbProposals) proposals =
      taken ? lb_finder_find (self->finder, &search, self->job, error) : NULL;
  if (proposals == NULL)
    return FALSE;

  GPtrArray *found = self->request->found;
  guint n_earlier = found->len;
  guint n_alike = lb_proposals_count_alike (proposals, self->request->finding->likeness);
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (proposals->labels);
  for (guint i = 0; i < regions->len && ((LbRegion *) regions->pdata[i])->label <= n_alike; i++)
    {
      ((LbRegion *) regions->pdata[i])->label = found->len + 1;
      g_autoptr (LbFootprint) one = lb_footprint_new (regions->pdata[i], tile);
      if (one != NULL && belongs_to_tile (self, one, core, tile))
        lb_footprints_append (found, g_steal_pointer (&one));
    }
  if (!lb_memory_check_since (mark, error))
    return FALSE;

  self->request->n_tiles_done++;
  if (self->request->on_tile != NULL)
    self->request->on_tile (self->request->data, self->request->n_tiles_done, found, n_earlier);
  return TRUE;
}

static void
set_stage (LbJob *job, LbStage whole, double begin, double end)
{
  double length = whole.end - whole.begin;
  lb_job_set_stage (job, whole.begin + begin * length, whole.begin + end * length);
}

static gboolean
search_tiles (Search *self, LbStage stage, GError **error)
{
  LbSlideSearch *request = self->request;
  LbFinding *finding = request->finding;
  LbBox richest;
  set_stage (self->job, stage, 0, LEARNING_SHARE / 2);
  g_autoptr (GArray) tiles = lb_list_tissue (self->segmentation->slide, self->scale, TILE_SIDE,
                                             request->region, &richest, self->job, error);
  if (tiles == NULL || tiles->len == 0)
    return tiles != NULL;

  set_stage (self->job, stage, LEARNING_SHARE / 2, LEARNING_SHARE);
  self->finder = finding->finder ? lb_finder_rescale (finding->finder, 1.0 / self->scale)
                                 : learn (self, richest, error);
  if (self->finder == NULL)
    return FALSE;
  request->has_learnt |= finding->finder == NULL;
  if (finding->finder == NULL)
    finding->finder = lb_finder_rescale (self->finder, self->scale);

  double share = (1 - LEARNING_SHARE) / tiles->len;
  for (guint i = request->n_tiles_done; i < tiles->len && lb_finder_get_diameter (self->finder) > 0;
       i++)
    {
      set_stage (self->job, stage, LEARNING_SHARE + i * share, LEARNING_SHARE + (i + 1) * share);
      if (!search_tile (self, g_array_index (tiles, LbBox, i), error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_segmentation_search_slide (const LbSegmentation *self, LbSlideSearch *request, LbJob *job,
                              GError **error)
{
  g_auto (Search) search = { self, request, job };
  if (self->slide == NULL)
    return lb_fail_without_source (error);
  if ((search.objects = lb_segmentation_gather (self, error)) == NULL
      || !lb_finding_open_network (request->finding->finder, self->source, job, &search.network,
                                   error))
    return FALSE;

  choose_examples (&search);
  request->scale = search.scale;
  LbStage stage = lb_job_get_stage (job);
  gboolean has_ended = search_tiles (&search, stage, error);
  lb_job_set_stage (job, stage.begin, stage.end);
  return has_ended;
}

gboolean
lb_segmentation_find_on_slide (LbSegmentation *self, LbSlideSearch *search, LbJob *job,
                               GError **error)
{
  g_autoptr (GPtrArray) found =
      search->found ? g_ptr_array_ref (search->found) : lb_footprints_new ();
  g_autoptr (LbSegmentation) grown = lb_segmentation_copy (self);
  LbSlideSearch own = *search;
  own.found = found;
  if (!lb_segmentation_search_slide (self, &own, job, error)
      || !lb_segmentation_add_footprints (grown, found, error))
    return FALSE;
  lb_segmentation_note_network (grown, lb_job_get_network_name (job));
  lb_segmentation_take_over (self, grown);
  return TRUE;
}
