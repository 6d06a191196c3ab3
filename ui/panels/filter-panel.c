#include "panels/filter-panel.h"

#include "dialogs/export.h"
#include "panels/color-samples.h"
#include "panels/preview.h"
#include "widgets/parameter-list.h"
#include "widgets/widgets.h"

/* A preview that has run for longer gives way to the next; a quicker one is shown first, so that
 * the picture follows a slider while it is dragged. */
#define PATIENCE (G_USEC_PER_SEC / 4)

/* In the order of its rows. */
typedef enum
{
  SCOPE_IMAGE,
  SCOPE_AREA,
  SCOPE_OBJECT,
} Scope;

struct _LbFilterPanel
{
  AdwBin parent_instance;
  LbWindowState *state;
  AdwComboRow *kind_row, *scope_row;
  AdwBin *samples_bin;
  LbParameterList *parameters;
  GtkSwitch *preview_switch;
  GtkAdjustment *split;
  GtkLabel *hint;
  GtkWidget *area_row, *export_button, *apply_button, *remove_button;

  GPtrArray *filters; /* in the order of their rows */
  LbOperation *classifier;
  LbJob *job;
  gint64 started;
  gboolean is_stale;    /* something changed since the job started */
  LbOperation *applied; /* the copy that made the result, with its mask */
  LbImage *result;
};

G_DEFINE_FINAL_TYPE (LbFilterPanel, lb_filter_panel, ADW_TYPE_BIN)

static void refresh (LbFilterPanel *self);

static LbOperation *
get_filter (LbFilterPanel *self)
{
  return self->filters
      ->pdata[MIN (adw_combo_row_get_selected (self->kind_row), self->filters->len - 1)];
}

static gboolean
is_classifying (LbFilterPanel *self)
{
  return get_filter (self) == self->classifier;
}

static gboolean
takes_mask (LbFilterPanel *self)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (get_filter (self)), "mask") != NULL;
}

static Scope
get_scope (LbFilterPanel *self)
{
  return takes_mask (self) ? adw_combo_row_get_selected (self->scope_row) : SCOPE_IMAGE;
}

static LbImage *
get_colors (LbFilterPanel *self)
{
  return lb_color_samples_get (LB_COLOR_SAMPLES (adw_bin_get_child (self->samples_bin)));
}

static void
show_result (LbFilterPanel *self, LbImage *result, LbOperation *operation)
{
  g_autoptr (LbImage) old = self->result;
  self->result = result != NULL ? lb_image_ref (result) : NULL;
  g_set_object (&self->applied, operation);
  lb_view_settings_set_preview (self->state->view, result,
                                LB_OPERATION_GET_CLASS (get_filter (self))->makes_map
                                    ? LB_PREVIEW_OWN_CONTRAST
                                    : LB_PREVIEW_SAME_CONTRAST);
}

static void
update_buttons (LbFilterPanel *self)
{
  gboolean is_ready = self->result != NULL && self->job == NULL;
  gtk_widget_set_sensitive (self->apply_button, is_ready);
  gtk_widget_set_sensitive (self->export_button, is_ready);
}

static void
on_preview_done (gpointer panel, gpointer result, gpointer data)
{
  LbFilterPanel *self = panel;
  lb_window_state_release (self->state, &self->job);
  if (result != NULL)
    show_result (self, result, ((LbPreview *) data)->operation);
  else if (self->job == NULL)
    show_result (self, NULL, NULL);

  if (self->job == NULL && self->is_stale)
    refresh (self);
  update_buttons (self);
}

/* What the user has to do before there can be a preview, or NULL. */
static const char *
find_obstacle (LbFilterPanel *self)
{
  LbDocument *document = self->state->document;
  const LbImageInfo *info = &lb_document_get_image (document)->info;
  gboolean has_area;
  g_object_get (self->state->viewer, "has-area", &has_area, NULL);

  if (is_classifying (self) && (info->channels != 3 || info->type != LB_SAMPLE_UINT8))
    return _ ("Color classes need an 8-bit color image.");
  if (is_classifying (self) && get_colors (self) == NULL)
    return _ ("Paint over the colors to find, or open a table of them.");
  if (get_scope (self) == SCOPE_AREA && !has_area)
    return _ ("Paint the area to filter.");
  if (get_scope (self) == SCOPE_OBJECT && lb_document_get_active_label (document) == 0)
    return _ ("Select the object to filter.");
  return NULL;
}

static void
start_preview (LbFilterPanel *self)
{
  static const LbTaskKind kind = { .activity = N_ ("Filtering…"),
                                   .computes = TRUE,
                                   .run = lb_preview_compute,
                                   .free_data = lb_preview_free,
                                   .free_result = (GDestroyNotify) lb_image_unref,
                                   .done = on_preview_done };
  LbDocument *document = self->state->document;
  g_autoptr (GError) error = NULL;
  g_autoptr (LbImage) area = NULL;
  if (get_scope (self) == SCOPE_AREA && !(area = lb_viewer_copy_area (self->state->viewer, &error)))
    {
      lb_window_state_report (self->state, error);
      return;
    }

  LbPreview *preview = g_new0 (LbPreview, 1);
  preview->operation = lb_operation_copy (get_filter (self));
  preview->image = lb_image_ref (lb_document_get_image (document));
  if (area != NULL)
    g_object_set (preview->operation, "mask", area, NULL);
  if (get_scope (self) == SCOPE_OBJECT)
    {
      preview->labels = lb_tile_map_copy (lb_document_get_labels (document));
      preview->label = lb_document_get_active_label (document);
    }
  self->started = g_get_monotonic_time ();
  lb_job_replace (&self->job, lb_window_state_start (self->state, &kind, self, preview));
}

static void
drop_preview (LbFilterPanel *self)
{
  self->is_stale = FALSE;
  lb_job_replace (&self->job, NULL);
  show_result (self, NULL, NULL);
}

static void
refresh (LbFilterPanel *self)
{
  if (self->state == NULL || self->state->document == NULL
      || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  const char *obstacle = find_obstacle (self);
  gtk_label_set_text (self->hint, obstacle);
  gtk_widget_set_visible (GTK_WIDGET (self->hint), obstacle != NULL);

  self->is_stale = FALSE;
  if (obstacle != NULL || !gtk_switch_get_active (self->preview_switch))
    drop_preview (self);
  else if (self->job != NULL && g_get_monotonic_time () - self->started < PATIENCE)
    self->is_stale = TRUE;
  else
    start_preview (self);
  update_buttons (self);
}

static void
on_setting_changed (LbFilterPanel *self)
{
  if (gtk_switch_get_active (self->preview_switch))
    refresh (self);
  else
    gtk_switch_set_active (self->preview_switch, TRUE);
}

static void
on_image_changed (LbFilterPanel *self)
{
  gboolean is_filtered = FALSE;
  if (self->state->document != NULL)
    g_object_get (self->state->document, "is-filtered", &is_filtered, NULL);
  gtk_widget_set_visible (self->remove_button, is_filtered);
  drop_preview (self);
  refresh (self);
}

static void
on_labels_changed (LbFilterPanel *self)
{
  if (get_scope (self) == SCOPE_OBJECT)
    refresh (self);
}

static void
on_area_changed (LbFilterPanel *self)
{
  if (get_scope (self) == SCOPE_AREA)
    on_setting_changed (self);
}

static void
on_colors_changed (LbFilterPanel *self)
{
  g_object_set (self->classifier, "colors", get_colors (self), NULL);
}

/* Takes up the area tool where the panel needs an area, and otherwise puts both away. */
static void
choose_tool (LbFilterPanel *self, gboolean needs_area)
{
  if (needs_area)
    g_object_set (self->state->view, "tool", LB_TOOL_AREA, NULL);
  else if (lb_view_settings_get (self->state->view)->tool == LB_TOOL_AREA)
    g_object_set (self->state->view, "tool", LB_TOOL_BRUSH, NULL);
  if (!needs_area)
    lb_viewer_clear_area (self->state->viewer);
}

static void
on_scope_selected (LbFilterPanel *self)
{
  if (self->state == NULL)
    return;
  gtk_widget_set_visible (self->area_row, get_scope (self) == SCOPE_AREA);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  choose_tool (self, get_scope (self) == SCOPE_AREA || is_classifying (self));
  on_setting_changed (self);
}

static void
on_kind_selected (LbFilterPanel *self)
{
  if (self->state == NULL)
    return;

  /* The area means colour samples to the classifier, and a mask to the others. */
  gboolean classifies = is_classifying (self);
  if (classifies != gtk_widget_get_visible (GTK_WIDGET (self->samples_bin)))
    lb_viewer_clear_area (self->state->viewer);

  gtk_widget_set_visible (GTK_WIDGET (self->samples_bin), classifies);
  gtk_widget_set_visible (GTK_WIDGET (self->scope_row), takes_mask (self));
  gtk_button_set_label (GTK_BUTTON (self->apply_button),
                        classifies ? _ ("Use as First Contour") : _ ("Apply"));
  lb_parameter_list_set_operation (self->parameters, get_filter (self));
  drop_preview (self);
  on_scope_selected (self);
}

static void
on_clear_area (LbFilterPanel *self)
{
  lb_viewer_clear_area (self->state->viewer);
}

static void
on_apply (LbFilterPanel *self)
{
  g_autoptr (LbDevice) device = NULL;
  g_object_get (self->state->controller, "device", &device, NULL);
  if (is_classifying (self))
    lb_document_import (self->state->document, self->result, LB_ROLE_INIT);
  else
    lb_document_apply_filter (self->state->document, self->applied, device);

  /* A preview would now show the filter applied twice. */
  gtk_switch_set_active (self->preview_switch, FALSE);
}

static void
on_export (LbFilterPanel *self)
{
  lb_export_image (self, self->state, self->result, is_classifying (self) ? "-mask" : "-filtered");
}

static void
on_remove (LbFilterPanel *self)
{
  lb_document_remove_filters (self->state->document);
}

static void
on_unmap (LbFilterPanel *self)
{
  drop_preview (self);
  choose_tool (self, FALSE);
}

LbOperation *
lb_filter_panel_get_classifier (LbFilterPanel *self)
{
  return get_colors (self) != NULL ? self->classifier : NULL;
}

GtkWidget *
lb_filter_panel_new (LbWindowState *state)
{
  LbFilterPanel *self = g_object_new (LB_TYPE_FILTER_PANEL, NULL);
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);
  self->filters = lb_operation_new_filters ();
  for (guint i = 0; i < self->filters->len; i++)
    {
      LbOperation *filter = self->filters->pdata[i];
      gtk_string_list_append (titles, _ (LB_OPERATION_GET_CLASS (filter)->filter_title));
      lb_watch (filter, "notify", on_setting_changed, self);
      if (g_str_equal (lb_operation_get_name (filter), "classify"))
        self->classifier = filter;
    }
  adw_combo_row_set_model (self->kind_row, G_LIST_MODEL (titles));
  self->state = state;

  GtkWidget *samples = lb_color_samples_new (state);
  adw_bin_set_child (self->samples_bin, samples);
  g_object_bind_property (state->view, "split", self->split, "value", LB_BIND_BOTH_WAYS);

  lb_watch (samples, "changed", on_colors_changed, self);
  lb_watch (state, "image-changed", on_image_changed, self);
  lb_watch (state, "changed", on_labels_changed, self);
  lb_watch (state, "state-changed", on_labels_changed, self);
  lb_watch (state->viewer, "area-changed", on_area_changed, self);
  g_signal_connect (self, "map", G_CALLBACK (on_scope_selected), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (on_unmap), NULL);
  on_kind_selected (self);
  return GTK_WIDGET (self);
}

static void
lb_filter_panel_dispose (GObject *object)
{
  LbFilterPanel *self = LB_FILTER_PANEL (object);
  self->state = NULL;
  lb_job_replace (&self->job, NULL);
  g_clear_pointer (&self->result, lb_image_unref);
  g_clear_object (&self->applied);
  g_clear_pointer (&self->filters, g_ptr_array_unref);
  G_OBJECT_CLASS (lb_filter_panel_parent_class)->dispose (object);
}

static void
lb_filter_panel_class_init (LbFilterPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_filter_panel_dispose;

  g_type_ensure (LB_TYPE_PARAMETER_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("filter-panel.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, kind_row);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, scope_row);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, samples_bin);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, parameters);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, preview_switch);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, split);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, hint);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, area_row);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, export_button);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, apply_button);
  gtk_widget_class_bind_template_child (widget_class, LbFilterPanel, remove_button);
  gtk_widget_class_bind_template_callback (widget_class, on_apply);
  gtk_widget_class_bind_template_callback (widget_class, on_clear_area);
  gtk_widget_class_bind_template_callback (widget_class, on_export);
  gtk_widget_class_bind_template_callback (widget_class, on_kind_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_remove);
  gtk_widget_class_bind_template_callback (widget_class, on_scope_selected);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
}

static void
lb_filter_panel_init (LbFilterPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
