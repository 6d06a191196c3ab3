#include "panels/slide-search.h"

#include "ops/job-network.h"
#include "segmentation/slide-finding.h"

/* One search, which outlives a stop so that it can go on. */
typedef struct
{
  LbSegmentation *segmentation;
  LbFinding finding;
  LbSlideSearch progress;
  LbFootprint *region;
  LbNetworkUse network_use;
  LbJob *job;  /* borrowed, for the worker */
  int n_found; /* atomic */

  GMutex lock;      /* for these two */
  GPtrArray *fresh; /* the finds that the document has yet to get */
  char *network;
} Search;

struct _LbSlideSearchGroup
{
  GtkBox parent_instance;
  LbWindowState *state;
  GtkAdjustment *likeness;
  GtkToggleButton *region_button;
  GtkButton *start_button;
  GtkLabel *status;

  LbFootprint *region;
  Search *search; /* the one under way, or that was stopped */
  LbJob *job;
  LbDocument *searched; /* while there is a job */
  gboolean is_showing_region;
};

G_DEFINE_FINAL_TYPE (LbSlideSearchGroup, lb_slide_search_group, GTK_TYPE_BOX)

static void
clear_search (gpointer data)
{
  Search *self = data;
  g_clear_pointer (&self->segmentation, lb_segmentation_unref);
  g_clear_pointer (&self->progress.found, g_ptr_array_unref);
  g_clear_pointer (&self->region, lb_footprint_unref);
  lb_finding_clear (&self->finding);
  g_ptr_array_unref (self->fresh);
  g_free (self->network);
  g_mutex_clear (&self->lock);
}

static void
release_search (gpointer search)
{
  g_atomic_rc_box_release_full (search, clear_search);
}

static LbSegmentation *
get_slide (LbSlideSearchGroup *self)
{
  return self->state->document ? lb_document_get_slide (self->state->document) : NULL;
}

static void
update (LbSlideSearchGroup *self)
{
  gboolean wants_region = gtk_toggle_button_get_active (self->region_button);
  guint count = self->job ? g_atomic_int_get (&self->search->n_found) : 0;
  g_autofree char *found =
      g_strdup_printf (ngettext ("%u found so far", "%u found so far", count), count);
  gtk_label_set_text (
      self->status,
      self->job ? found
      : wants_region && self->region == NULL
          ? _ ("Draw round the region to search.")
          : _ ("The examples are the objects of about the size of the selected one, or "
               "of the last."));
  gtk_button_set_label (self->start_button, self->job      ? _ ("Stop Searching")
                                            : self->search ? _ ("Go On Searching")
                                            : wants_region ? _ ("Search the Region")
                                                           : _ ("Search All Tissue"));
  gtk_widget_set_sensitive (GTK_WIDGET (self->start_button),
                            self->job || !wants_region || self->region);
  gtk_widget_set_sensitive (GTK_WIDGET (self->region_button), self->job == NULL);
}

static void
forget_stopped (LbSlideSearchGroup *self)
{
  if (self->job == NULL)
    g_clear_pointer (&self->search, release_search);
  update (self);
}

static void
note_tile (gpointer data, guint n_tiles_done, const GPtrArray *found, guint n_earlier)
{
  Search *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  for (guint i = n_earlier; i < found->len; i++)
    lb_footprints_append (self->fresh, lb_footprint_ref (found->pdata[i]));
  g_free (self->network);
  self->network = g_strdup (lb_job_get_network_name (self->job));
  g_atomic_int_set (&self->n_found, (int) found->len);
}

/* Stops the search, and gives its own document what it has found, without waiting for the worker.
 */
static void
hand_in (LbSlideSearchGroup *self)
{
  if (self->job == NULL)
    return;

  lb_job_cancel (self->job);
  g_mutex_lock (&self->search->lock);
  g_autoptr (GPtrArray) found = self->search->fresh;
  g_autofree char *network = g_strdup (self->search->network);
  self->search->fresh = lb_footprints_new ();
  g_mutex_unlock (&self->search->lock);
  if (found->len > 0)
    lb_document_add_footprints (self->searched, found, network);
}

static gpointer
run_search (LbJob *job, gpointer data, GError **error)
{
  Search *self = data;
  lb_job_set_network_use (job, self->network_use);
  self->job = job;
  return lb_segmentation_search_slide (self->segmentation, &self->progress, job, error) ? self
                                                                                        : NULL;
}

/* What was found before a stop or a failure is kept too. */
static void
on_searched (gpointer owner, gpointer result, gpointer data)
{
  LbSlideSearchGroup *self = owner;
  Search *search = data;
  if (search != self->search)
    return;

  g_autoptr (GPtrArray) found = g_steal_pointer (&search->progress.found);
  g_clear_pointer (&search->segmentation, lb_segmentation_unref);
  hand_in (self);
  g_clear_object (&self->job);
  g_clear_object (&self->searched);
  lb_window_state_say (self->state,
                       ngettext ("%u object was found.", "%u objects were found.", found->len),
                       found->len);
  if (result != NULL || search->progress.n_tiles_done == 0)
    g_clear_pointer (&self->search, release_search);
  update (self);
}

static Search *
new_search (LbSlideSearchGroup *self)
{
  gboolean uses_network;
  g_object_get (self->state->controller, "uses-network", &uses_network, NULL);
  Search *search = g_atomic_rc_box_new0 (Search);
  g_mutex_init (&search->lock);
  search->fresh = lb_footprints_new ();
  search->finding.likeness = gtk_adjustment_get_value (self->likeness);
  search->region = self->region ? lb_footprint_ref (self->region) : NULL;
  search->network_use = uses_network ? LB_NETWORK_AUTO : LB_NETWORK_OFF;
  search->progress =
      (LbSlideSearch){ &search->finding, lb_document_get_active_label (self->state->document),
                       .region = search->region, .on_tile = note_tile, .data = search };
  return search;
}

static void
on_clicked (LbSlideSearchGroup *self)
{
  static const LbTaskKind kind = { N_ ("Searching the slide…"), .computes = TRUE, .run = run_search,
                                   .free_data = release_search, .done = on_searched };
  if (self->job != NULL)
    {
      lb_job_cancel (self->job);
      return;
    }

  self->search = self->search ? self->search : new_search (self);
  self->search->segmentation = lb_document_copy_segmentation (self->state->document);
  self->search->progress.found = lb_footprints_new ();
  self->search->n_found = 0;
  g_set_object (&self->searched, self->state->document);
  lb_job_replace (&self->job, lb_window_state_start (self->state, &kind, self,
                                                     g_atomic_rc_box_acquire (self->search)));
  lb_watch (self->job, "changed", update, self);
  update (self);
}

static void
show_region (LbSlideSearchGroup *self)
{
  if (get_slide (self) == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  self->is_showing_region = TRUE;
  lb_viewer_show_region (self->state->viewer, self->region);
  self->is_showing_region = FALSE;
}

static void
on_area_changed (LbSlideSearchGroup *self)
{
  if (self->is_showing_region || !gtk_widget_get_mapped (GTK_WIDGET (self))
      || lb_view_settings_get (self->state->view)->tool != LB_TOOL_AREA)
    return;
  LbFootprint *drawn = lb_viewer_enclose_area (self->state->viewer);
  if (drawn == NULL)
    return;

  g_clear_pointer (&self->region, lb_footprint_unref);
  self->region = drawn;
  g_object_set (self->state->view, "tool", LB_TOOL_BRUSH, NULL);
  show_region (self);
  forget_stopped (self);
}

static void
on_region_toggled (LbSlideSearchGroup *self)
{
  gboolean is_on = gtk_toggle_button_get_active (self->region_button);
  g_clear_pointer (&self->region, lb_footprint_unref);
  show_region (self);
  if (is_on || lb_view_settings_get (self->state->view)->tool == LB_TOOL_AREA)
    g_object_set (self->state->view, "tool", is_on ? LB_TOOL_AREA : LB_TOOL_BRUSH, NULL);
  forget_stopped (self);
}

static void
on_document_changed (LbSlideSearchGroup *self)
{
  if (self->job != NULL)
    lb_window_state_say (
        self->state,
        _ ("The search of the last slide was stopped. What it found stays with that slide."));
  /* The workspace still holds the last document while it tells of the next. */
  hand_in (self);
  g_clear_object (&self->job);
  g_clear_object (&self->searched);
  gtk_toggle_button_set_active (self->region_button, FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self), get_slide (self) != NULL);
  forget_stopped (self);
}

GtkWidget *
lb_slide_search_group_new (LbWindowState *state, GtkAdjustment *likeness)
{
  LbSlideSearchGroup *self = g_object_new (LB_TYPE_SLIDE_SEARCH_GROUP, "orientation",
                                           GTK_ORIENTATION_VERTICAL, "spacing", 12, NULL);
  self->state = state;
  self->likeness = likeness;
  lb_watch (self->start_button, "clicked", on_clicked, self);
  lb_watch (self->region_button, "toggled", on_region_toggled, self);
  lb_watch (likeness, "value-changed", forget_stopped, self);
  lb_watch (state->viewer, "area-changed", on_area_changed, self);
  lb_watch (state, "document-changed", on_document_changed, self);
  lb_watch (state, "closing", hand_in, self);
  lb_watch (state, "image-changed", show_region, self);
  g_signal_connect_after (self, "map", G_CALLBACK (show_region), NULL);
  on_document_changed (self);
  return GTK_WIDGET (self);
}

static void
lb_slide_search_group_dispose (GObject *object)
{
  LbSlideSearchGroup *self = LB_SLIDE_SEARCH_GROUP (object);
  lb_job_replace (&self->job, NULL);
  g_clear_object (&self->searched);
  g_clear_pointer (&self->search, release_search);
  g_clear_pointer (&self->region, lb_footprint_unref);
  G_OBJECT_CLASS (lb_slide_search_group_parent_class)->dispose (object);
}

static void
lb_slide_search_group_class_init (LbSlideSearchGroupClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = lb_slide_search_group_dispose;
}

static void
lb_slide_search_group_init (LbSlideSearchGroup *self)
{
  self->region_button = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", _ ("Draw a Region"),
                                      "tooltip-text", _ ("Search only a part of the slide"), NULL);
  self->start_button = g_object_new (GTK_TYPE_BUTTON, NULL);
  self->status =
      g_object_new (GTK_TYPE_LABEL, "wrap", TRUE, "max-width-chars", 1, "xalign", 0.0, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->status), "dim-label");
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->region_button));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->start_button));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->status));
}
