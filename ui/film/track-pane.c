#include "film/track-pane.h"

#include "film/lineage-view.h"
#include "widgets/widgets.h"

/* The list takes more as these are settled. */
#define MOST_LISTED 100

struct _LbTrackPane
{
  GtkBox parent_instance;
  LbWindowState *state;
  GActionMap *actions;
  GtkScrolledWindow *tree_scroller, *doubt_scroller;
  GtkListBox *doubt_list;
  GtkLabel *doubt_count;

  LbSegmentation *surveyed; /* what the tracks are, or are being, made from */
  LbJob *survey;
  int review_next; /* the row to go to once the list is made anew; or -1 */
};

G_DEFINE_FINAL_TYPE (LbTrackPane, lb_track_pane, GTK_TYPE_BOX)

static const struct
{
  const char *action;
  guint least, most; /* selected objects */
} edits[] = {
  [LB_TRACK_END] = { "end", 1, G_MAXUINT },         [LB_TRACK_DELETE] = { "delete", 1, G_MAXUINT },
  [LB_TRACK_SPLIT] = { "split", 1, G_MAXUINT },     [LB_TRACK_JOIN] = { "join", 2, 2 },
  [LB_TRACK_DIVIDE] = { "divide", 2, 3 },           [LB_TRACK_CARRY] = { "carry", 1, G_MAXUINT },
  [LB_TRACK_CONFIRM] = { "confirm", 1, G_MAXUINT },
};

static LbTracks *
get_tracks (LbTrackPane *self)
{
  return self->state->document ? lb_view_settings_get (self->state->view)->tracks : NULL;
}

/* The first doubt about a selected object at this time point, or -1. */
static int
find_present_doubt (LbTrackPane *self)
{
  const LbTracks *tracks = get_tracks (self);
  LbDocument *document = self->state->document;
  for (guint i = 0; tracks != NULL && i < tracks->doubts->len; i++)
    {
      LbTrackDoubt doubt = g_array_index (tracks->doubts, LbTrackDoubt, i);
      if (doubt.time_point == lb_document_get_time_point (document)
          && lb_document_is_selected (document, doubt.label))
        return (int) i;
    }
  return -1;
}

static void
update_actions (LbTrackPane *self)
{
  const LbTracks *tracks = get_tracks (self);
  guint count = tracks ? lb_document_count_selected (self->state->document) : 0;
  for (gsize i = 0; i < G_N_ELEMENTS (edits); i++)
    lb_action_set_enabled (self->actions, edits[i].action,
                           count >= edits[i].least && count <= edits[i].most
                               && (i != LB_TRACK_CONFIRM || find_present_doubt (self) >= 0));
  lb_action_set_enabled (self->actions, "next-doubt", tracks != NULL && tracks->doubts->len > 0);
}

static void
edit_tracks (GSimpleAction *action, GVariant *parameter, LbTrackPane *self)
{
  LbTrackEdit edit = 0;
  while (!g_str_equal (edits[edit].action, g_action_get_name (G_ACTION (action))))
    edit++;
  self->review_next = edit == LB_TRACK_CONFIRM ? find_present_doubt (self) : -1;
  g_autoptr (GArray) labels = lb_document_list_selected (self->state->document);
  lb_document_edit_tracks (self->state->document, edit, labels);
}

static void
review (LbTrackPane *self, int index)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->doubt_list, index);
  row = row ? row : gtk_list_box_get_row_at_index (self->doubt_list, index = 0);
  if (row == NULL)
    return;

  LbTrackDoubt doubt = g_array_index (get_tracks (self)->doubts, LbTrackDoubt, index);
  GtkAdjustment *scrolling = gtk_scrolled_window_get_vadjustment (self->doubt_scroller);
  GtkAllocation place;
  gtk_widget_get_allocation (GTK_WIDGET (row), &place);
  if (place.height > 0)
    gtk_adjustment_clamp_page (scrolling, place.y, place.y + place.height);
  gtk_list_box_select_row (self->doubt_list, row);
  g_object_set (self->state->document, "time-point", doubt.time_point, NULL);
  lb_document_set_active_label (self->state->document, doubt.label);
  lb_viewer_reveal (self->state->viewer, doubt.label);
}

static void
on_doubt_activated (LbTrackPane *self, GtkListBoxRow *row)
{
  review (self, gtk_list_box_row_get_index (row));
}

static void
review_next (LbTrackPane *self)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->doubt_list);
  review (self, row ? gtk_list_box_row_get_index (row) + 1 : 0);
}

static char *
describe_doubt (LbTrackPane *self, LbTrackDoubt doubt)
{
  LbObject *object = lb_document_find_object (self->state->document, doubt.label);
  const char *name = object ? lb_object_get_name (object) : "";
  int at = doubt.time_point + 1;
  switch (doubt.doubt.kind)
    {
    case LB_DOUBT_DIVISION:
      /* Translators: this and the next four start with a time point, and name an object. */
      return g_strdup_printf (_ ("%d: Is %s a daughter?"), at, name);
    case LB_DOUBT_APPEARS:
      return g_strdup_printf (_ ("%d: %s appears"), at, name);
    case LB_DOUBT_VANISHES:
      return g_strdup_printf (_ ("%d: %s vanishes"), at, name);
    case LB_DOUBT_GUESSED:
      return g_strdup_printf (_ ("%d: %s is guessed"), at, name);
    default:
      return g_strdup_printf (_ ("%d: Is it still %s?"), at, name);
    }
}

/* The rows are used again, so that the focus and the scrolling stay. */
static void
list_doubts (LbTrackPane *self)
{
  const LbTracks *tracks = get_tracks (self);
  int count = tracks ? (int) tracks->doubts->len : 0, n_rows = MIN (count, MOST_LISTED);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->doubt_list, n_rows));)
    gtk_list_box_remove (self->doubt_list, GTK_WIDGET (row));
  for (int i = 0; i < n_rows; i++)
    {
      if (gtk_list_box_get_row_at_index (self->doubt_list, i) == NULL)
        gtk_list_box_append (
            self->doubt_list,
            g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
      GtkListBoxRow *row = gtk_list_box_get_row_at_index (self->doubt_list, i);
      g_autofree char *text =
          describe_doubt (self, g_array_index (tracks->doubts, LbTrackDoubt, i));
      gtk_label_set_text (GTK_LABEL (gtk_list_box_row_get_child (row)), text);
      lb_widget_set_name (row, text);
    }
  gtk_list_box_unselect_all (self->doubt_list);

  g_autofree char *text = g_strdup_printf (ngettext ("%d doubt", "%d doubts", count), count);
  gtk_label_set_text (self->doubt_count, text);
}

static void
show_tracks (LbTrackPane *self, LbTracks *tracks)
{
  lb_view_settings_set_tracks (self->state->view, tracks);
  list_doubts (self);
  update_actions (self);
  int next = self->review_next;
  self->review_next = -1;
  if (next >= 0)
    review (self, next);
}

typedef struct
{
  LbSegmentation *segmentation;
  LbTracks *earlier;
} Survey;

static gpointer
run_survey (LbJob *job, gpointer data, GError **error)
{
  Survey *survey = data;
  return lb_tracks_new (survey->segmentation, survey->earlier, job, error);
}

static void
free_survey (gpointer data)
{
  Survey *survey = data;
  lb_segmentation_unref (survey->segmentation);
  g_clear_pointer (&survey->earlier, lb_tracks_unref);
  g_free (survey);
}

static void refresh (LbTrackPane *self);

static void
on_surveyed (gpointer owner, gpointer result, gpointer data)
{
  LbTrackPane *self = owner;
  if (((Survey *) data)->segmentation != self->surveyed)
    return;
  g_clear_object (&self->survey);
  show_tracks (self, result);
  refresh (self);
}

static const LbTaskKind survey_kind = { .run = run_survey,
                                        .free_data = free_survey,
                                        .free_result = (GDestroyNotify) lb_tracks_unref,
                                        .done = on_surveyed };

/* Copies share their time points and their objects' texts. */
static gboolean
has_same_tracks (const LbSegmentation *a, const LbSegmentation *b)
{
  return a->objects->len == b->objects->len
         && memcmp (a->time_points, b->time_points, a->n_time_points * sizeof (gpointer)) == 0
         && (a->objects->len == 0
             || memcmp (a->objects->data, b->objects->data, a->objects->len * sizeof (LbObjectInfo))
                    == 0);
}

static void
forget (LbTrackPane *self)
{
  lb_job_replace (&self->survey, NULL);
  g_clear_pointer (&self->surveyed, lb_segmentation_unref);
  show_tracks (self, NULL);
}

/* A survey under way is left to end, or none would while tracking moves on. */
static void
refresh (LbTrackPane *self)
{
  LbDocument *document = self->state->document;
  int count = document ? lb_document_get_n_time_points (document) : 1;
  if (self->surveyed != NULL && self->surveyed->n_time_points != count)
    forget (self);
  if (count == 1 || self->survey != NULL)
    return;

  g_autoptr (LbSegmentation) present = lb_document_copy_segmentation (document);
  if (self->surveyed != NULL && has_same_tracks (present, self->surveyed))
    return;

  g_clear_pointer (&self->surveyed, lb_segmentation_unref);
  self->surveyed = lb_segmentation_ref (present);
  LbTracks *earlier = get_tracks (self);
  Survey survey = { g_steal_pointer (&present), earlier ? lb_tracks_ref (earlier) : NULL };
  lb_job_replace (&self->survey, lb_window_state_start (self->state, &survey_kind, self,
                                                        g_memdup2 (&survey, sizeof survey)));
}

static void
on_document_changed (LbTrackPane *self)
{
  forget (self);
  refresh (self);
}

static GAction *
add_action (LbTrackPane *self, const char *name)
{
  g_autoptr (GSimpleAction) action = g_simple_action_new (name, NULL);
  g_action_map_add_action (self->actions, G_ACTION (action));
  return G_ACTION (action);
}

GtkWidget *
lb_track_pane_new (LbWindowState *state, GActionMap *actions)
{
  LbTrackPane *self = g_object_new (LB_TYPE_TRACK_PANE, NULL);
  self->state = state;
  self->actions = g_object_ref (actions);
  for (gsize i = 0; i < G_N_ELEMENTS (edits); i++)
    g_signal_connect_object (add_action (self, edits[i].action), "activate",
                             G_CALLBACK (edit_tracks), self, 0);
  lb_watch (add_action (self, "next-doubt"), "activate", review_next, self);
  gtk_scrolled_window_set_child (
      self->tree_scroller,
      lb_lineage_view_new (state, gtk_scrolled_window_get_vadjustment (self->tree_scroller)));

  lb_watch (state, "document-changed", on_document_changed, self);
  lb_watch (state, "changed", refresh, self);
  lb_watch (state, "state-changed", refresh, self);
  lb_watch (state, "image-changed", update_actions, self);
  lb_watch (state, "selection-changed", update_actions, self);
  update_actions (self);
  return GTK_WIDGET (self);
}

static void
lb_track_pane_finalize (GObject *object)
{
  LbTrackPane *self = LB_TRACK_PANE (object);
  g_clear_object (&self->survey);
  g_clear_object (&self->actions);
  g_clear_pointer (&self->surveyed, lb_segmentation_unref);
  G_OBJECT_CLASS (lb_track_pane_parent_class)->finalize (object);
}

static void
lb_track_pane_class_init (LbTrackPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->finalize = lb_track_pane_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("track-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbTrackPane, tree_scroller);
  gtk_widget_class_bind_template_child (widget_class, LbTrackPane, doubt_scroller);
  gtk_widget_class_bind_template_child (widget_class, LbTrackPane, doubt_list);
  gtk_widget_class_bind_template_child (widget_class, LbTrackPane, doubt_count);
  gtk_widget_class_bind_template_callback (widget_class, on_doubt_activated);
}

static void
lb_track_pane_init (LbTrackPane *self)
{
  self->review_next = -1;
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
