#include "session/proposer.h"

#include "analysis/maps.h"
#include "session/document-private.h"
#include "session/search.h"

struct _LbProposer
{
  GObject parent_instance;
  LbDocument *document;
  GSignalGroup *document_signals;
  LbDevice *device;
  LbNetworkUse network_use;
  gboolean uses_threshold;
  double likeness;
  LbBlobSearch blob_search;

  LbDocument *last_document; /* weak: the one that the next four are about */
  LbProposalSearch *asked;   /* the last, whether it is under way, has ended or has failed */
  LbProposalSearch *found;
  LbTileMap *rejected;
  LbTileMap *shown;
  guint count;
  LbJob *job;

  /* Kept for a recipe after the document has gone. */
  gboolean has_previewed;
  LbFinder *finder;
};

enum
{
  PROP_DEVICE = 1,
  PROP_USES_NETWORK,
  PROP_USES_THRESHOLD,
  PROP_LIKENESS,
  PROP_POLARITY,
  PROP_HAS_LEVEL,
  PROP_LEVEL,
  PROP_MIN_PIXELS,
  PROP_SPLITS,
  PROP_REFINES,
  N_PROPERTIES
};

G_DEFINE_FINAL_TYPE (LbProposer, lb_proposer, G_TYPE_OBJECT)

static void update (LbProposer *self);

static void
stop (LbProposer *self)
{
  if (self->job != NULL)
    {
      lb_job_cancel (self->job);
      g_clear_pointer (&self->asked, lb_proposal_search_unref);
    }
  g_clear_object (&self->job);
}

static void
forget (LbProposer *self)
{
  stop (self);
  g_clear_pointer (&self->asked, lb_proposal_search_unref);
  g_clear_pointer (&self->found, lb_proposal_search_unref);
  g_clear_pointer (&self->rejected, lb_tile_map_unref);
  g_clear_pointer (&self->shown, lb_tile_map_unref);
}

static void
on_job_changed (LbProposer *self)
{
  LbProposalSearch *preview = self->job ? lb_proposal_search_take_preview (self->asked) : NULL;
  if (preview != NULL)
    {
      g_clear_pointer (&self->found, lb_proposal_search_unref);
      self->found = preview;
      update (self);
    }
  g_signal_emit_by_name (self, "progress");
}

static void
on_searched (GObject *job, GAsyncResult *result, gpointer data)
{
  g_autoptr (LbProposer) self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (LbProposalSearch) search = lb_job_finish (LB_JOB (job), result, &error);
  if (self->job != LB_JOB (job))
    return;

  g_auto (GStrv) warnings = lb_job_take_warnings (self->job);
  g_clear_object (&self->job);
  g_clear_pointer (&self->found, lb_proposal_search_unref);
  g_clear_pointer (&self->finder, lb_finder_unref);
  if (search != NULL)
    {
      /* With no examples, a batch is to learn on each image, as the preview did. */
      const LbSegmentation *searched = search->segmentation;
      if (search->finder != NULL
          && !lb_map_is_blank (lb_segmentation_labels_at (searched, searched->settings.time_point)))
        self->finder = lb_finder_rescale (search->finder, MAX (searched->portion.scale, 1));
      self->found = g_steal_pointer (&search);
      self->has_previewed = TRUE;
    }
  update (self);

  if (error != NULL)
    g_signal_emit_by_name (self, "message", error->message);
  for (char **warning = warnings; *warning != NULL; warning++)
    g_signal_emit_by_name (self, "message", *warning);
}

static void
start (LbProposer *self, const LbProposalSearch *request)
{
  stop (self);
  g_clear_pointer (&self->asked, lb_proposal_search_unref);
  self->asked = lb_proposal_search_new (request);
  /* What an earlier search has finished is better than this one's beginnings. */
  self->asked->wants_previews = self->found == NULL || self->found->finder == NULL;
  self->job = lb_job_new (self->device);
  lb_job_set_network_use (self->job, self->network_use);
  g_signal_connect_object (self->job, "changed", G_CALLBACK (on_job_changed), self,
                           G_CONNECT_SWAPPED);
  lb_job_start (self->job, lb_proposal_search_run, lb_proposal_search_ref (self->asked),
                (GDestroyNotify) lb_proposal_search_unref,
                (GDestroyNotify) lb_proposal_search_unref, on_searched, g_object_ref (self));
}

/* A rejection lasts as long as its stroke, so undo and the eraser take it back. */
static void
follow_rejections (LbProposer *self, const LbTileMap *strokes)
{
  g_autoptr (LbTileMap) before = self->rejected;
  self->rejected = lb_map_select (before, strokes, LB_LABEL_BACKGROUND, TRUE);
  if (self->shown == NULL)
    return;

  g_autoptr (LbTileMap) struck = lb_map_select (self->shown, strokes, LB_LABEL_BACKGROUND, TRUE);
  lb_map_renumber (struck, lb_map_renumber (self->rejected, 1) + 1);
  lb_map_overlay (self->rejected, struck, NULL);
}

static void
update (LbProposer *self)
{
  if (self->document == NULL || self->document->stroke != NULL)
    return;

  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (self->document);
  const LbTimePoint *present = lb_document_present (self->document);
  LbProposalSearch request = { segmentation, self->uses_threshold, self->blob_search,
                               .network_use = self->network_use };
  if (self->asked != NULL && !lb_proposal_search_is_akin (self->asked, &request))
    forget (self);
  if (self->rejected == NULL)
    self->rejected = lb_tile_map_new_labels (segmentation->extent);
  follow_rejections (self, present->maps[LB_MAP_STROKES]);
  request.rejected = self->rejected;

  gboolean is_settled =
      present->pending == LB_PENDING_NOTHING && !lb_document_is_held (self->document);
  if (is_settled && (self->asked == NULL || !lb_proposal_search_is_same (self->asked, &request)))
    start (self, &request);

  g_clear_pointer (&self->shown, lb_tile_map_unref);
  if (self->found != NULL)
    {
      self->shown = lb_proposal_search_sift (self->found, self->likeness, present);
      self->count = lb_map_renumber (self->shown, 1);
    }
  g_signal_emit_by_name (self, "changed");
}

void
lb_proposer_set_document (LbProposer *self, LbDocument *document)
{
  if (!g_set_object (&self->document, document))
    return;

  g_signal_group_set_target (self->document_signals, document);
  stop (self);
  g_clear_pointer (&self->shown, lb_tile_map_unref);
  /* A search holds its image, so only the rejections may outstay the document. */
  g_clear_pointer (&self->asked, lb_proposal_search_unref);
  g_clear_pointer (&self->found, lb_proposal_search_unref);
  if (document != NULL && g_set_weak_pointer (&self->last_document, document))
    forget (self);
  if (document != NULL && self->rejected != NULL
      && !lb_extent_equal (self->rejected->extent, document->segmentation->extent))
    forget (self);
  update (self);
  if (document == NULL)
    g_signal_emit_by_name (self, "changed");
}

void
lb_proposer_leave_out (LbProposer *self, LbBox box)
{
  self->blob_search.left_out = box;
  update (self);
}

LbBox
lb_proposer_get_left_out (LbProposer *self)
{
  return self->blob_search.left_out;
}

gboolean
lb_proposer_is_searching (LbProposer *self)
{
  return self->job != NULL;
}

double
lb_proposer_get_progress (LbProposer *self)
{
  return self->job ? lb_job_get_progress (self->job) : 0;
}

const LbTileMap *
lb_proposer_get_proposals (LbProposer *self, guint *count)
{
  *count = self->shown ? self->count : 0;
  return self->shown;
}

void
lb_proposer_accept (LbProposer *self)
{
  if (self->shown != NULL && self->count > 0)
    lb_document_add_objects (self->document, self->shown, self->found->network);
}

void
lb_proposer_track (LbProposer *self)
{
  LbFinding finding = { NULL, self->likeness, self->rejected, self->blob_search.left_out };
  if (self->document != NULL && self->rejected != NULL)
    lb_document_track_like (self->document, &finding, self->device, self->network_use);
}

gboolean
lb_proposer_describe (LbProposer *self, LbRecipe *recipe)
{
  recipe->method = self->uses_threshold ? LB_SEED_THRESHOLD : LB_SEED_FIND;
  recipe->threshold = self->blob_search.threshold;
  recipe->left_out = self->blob_search.left_out;
  LbPortion portion = self->document ? self->document->segmentation->portion : (LbPortion){ 0 };
  if (portion.scale > 0 && !lb_box_is_empty (recipe->left_out))
    recipe->left_out = lb_portion_enlarge (portion, recipe->left_out);
  recipe->likeness = self->likeness;
  g_clear_pointer (&recipe->finder, lb_finder_unref);
  recipe->finder = self->finder ? lb_finder_ref (self->finder) : NULL;
  return self->has_previewed;
}

gboolean
lb_proposer_get_refines (LbProposer *self)
{
  return self->blob_search.refines;
}

LbProposer *
lb_proposer_new (void)
{
  return g_object_new (LB_TYPE_PROPOSER, NULL);
}

static void
lb_proposer_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LbProposer *self = LB_PROPOSER (object);
  LbThreshold *threshold = &self->blob_search.threshold;
  if (id == PROP_DEVICE)
    g_set_object (&self->device, g_value_get_object (value));
  else if (id == PROP_USES_NETWORK)
    self->network_use = g_value_get_boolean (value) ? LB_NETWORK_AUTO : LB_NETWORK_OFF;
  else if (id == PROP_USES_THRESHOLD)
    self->uses_threshold = g_value_get_boolean (value);
  else if (id == PROP_LIKENESS)
    self->likeness = g_value_get_double (value);
  else if (id == PROP_POLARITY)
    threshold->polarity = g_value_get_uint (value);
  else if (id == PROP_HAS_LEVEL)
    threshold->has_level = g_value_get_boolean (value);
  else if (id == PROP_LEVEL)
    threshold->level = g_value_get_double (value);
  else if (id == PROP_MIN_PIXELS)
    threshold->min_pixels = g_value_get_uint (value);
  else if (id == PROP_SPLITS)
    threshold->keep_whole = !g_value_get_boolean (value);
  else
    self->blob_search.refines = g_value_get_boolean (value);
  update (self);
}

static void
lb_proposer_dispose (GObject *object)
{
  LbProposer *self = LB_PROPOSER (object);
  forget (self);
  g_clear_weak_pointer (&self->last_document);
  g_clear_pointer (&self->finder, lb_finder_unref);
  g_clear_object (&self->document_signals);
  g_clear_object (&self->document);
  g_clear_object (&self->device);
  G_OBJECT_CLASS (lb_proposer_parent_class)->dispose (object);
}

static void
lb_proposer_class_init (LbProposerClass *klass)
{
  const GParamFlags flags = G_PARAM_WRITABLE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS;
  GParamSpec *properties[N_PROPERTIES] = {
    [PROP_DEVICE] = g_param_spec_object ("device", NULL, NULL, LB_TYPE_DEVICE, flags),
    [PROP_USES_NETWORK] = g_param_spec_boolean ("uses-network", NULL, NULL, FALSE, flags),
    [PROP_USES_THRESHOLD] = g_param_spec_boolean ("uses-threshold", NULL, NULL, FALSE, flags),
    [PROP_LIKENESS] =
        g_param_spec_double ("likeness", NULL, NULL, 0, 1, LB_DEFAULT_LIKENESS, flags),
    [PROP_POLARITY] = g_param_spec_uint ("polarity", NULL, NULL, 0, LB_POLARITY_DARK, 0, flags),
    [PROP_HAS_LEVEL] = g_param_spec_boolean ("has-level", NULL, NULL, FALSE, flags),
    [PROP_LEVEL] = g_param_spec_double ("level", NULL, NULL, -G_MAXDOUBLE, G_MAXDOUBLE, 0, flags),
    [PROP_MIN_PIXELS] = g_param_spec_uint ("min-pixels", NULL, NULL, 0, G_MAXINT, 0, flags),
    [PROP_SPLITS] = g_param_spec_boolean ("splits", NULL, NULL, TRUE, flags),
    [PROP_REFINES] = g_param_spec_boolean ("refines", NULL, NULL, FALSE, flags),
  };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  object_class->set_property = lb_proposer_set_property;
  object_class->dispose = lb_proposer_dispose;
  g_object_class_install_properties (object_class, N_PROPERTIES, properties);

  static const char *const signals[] = { "changed", "progress", "message" };
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_signal_new (signals[i], LB_TYPE_PROPOSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                  g_str_equal (signals[i], "message"), G_TYPE_STRING);
}

static void
lb_proposer_init (LbProposer *self)
{
  self->document_signals = g_signal_group_new (LB_TYPE_DOCUMENT);
  g_signal_group_connect_swapped (self->document_signals, "work-changed", G_CALLBACK (update),
                                  self);
  g_signal_group_connect_swapped (self->document_signals, "notify::channel", G_CALLBACK (update),
                                  self);
}
