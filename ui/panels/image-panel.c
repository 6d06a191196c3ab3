#include "panels/image-panel.h"

#include "core/statistics.h"
#include "ops/filters/noise.h"
#include "panels/contrast-group.h"
#include "panels/second-image-group.h"
#include "panels/threshold-group.h"
#include "widgets/fact-row.h"
#include "widgets/number-entry.h"
#include "widgets/widgets.h"

#define MAX_CHANNELS_LISTED 8

struct _LbImagePanel
{
  AdwBin parent_instance;
  LbWindowState *state;
  GtkBox *groups;
  GtkWidget *axes_list, *series_row, *interval_row;
  AdwComboRow *channel_row;
  GtkSwitch *series_switch;
  LbNumberEntry *x_entry, *y_entry, *z_entry, *interval_entry;
  GtkDropDown *unit_choice;
  GtkStringList *unit_names;
  LbFactRow *size_row, *type_row, *range_row, *mean_row, *noise_row;

  LbJob *survey;
  int listed_channels;
  gboolean listed_as_color, is_updating;
};

G_DEFINE_FINAL_TYPE (LbImagePanel, lb_image_panel, ADW_TYPE_BIN)

/* One more row holds the file's own unit, where that is none of these. */
static const char *const units[] = { "px", "nm", "um", "mm", "cm", "m" };

typedef struct
{
  LbStatistics statistics;
  double noise[LB_MAX_CHANNELS];
} Facts;

static gpointer
survey_once (LbJob *job, gpointer image, GError **error)
{
  Facts facts = { lb_image_statistics (image, LB_ALL_CHANNELS) };
  if (!lb_job_check (job, error) || !lb_noise_estimate (job, image, facts.noise, error))
    return NULL;
  return g_memdup2 (&facts, sizeof facts);
}

static gpointer
survey (LbJob *job, gpointer image, GError **error)
{
  return lb_job_attempt (job, survey_once, image, error);
}

static void
on_surveyed (gpointer panel, gpointer result, gpointer image)
{
  LbImagePanel *self = panel;
  const Facts *facts = result;
  if (facts == NULL)
    return;

  g_autofree char *min = lb_format_number (facts->statistics.min, 5);
  g_autofree char *max = lb_format_number (facts->statistics.max, 5);
  g_autofree char *mean = lb_format_number (facts->statistics.mean, 5);
  /* Translators: the least and the greatest value of an image. */
  lb_fact_row_set (self->range_row, _ ("%s to %s"), min, max);
  lb_fact_row_set (self->mean_row, "%s", mean);

  int channels = lb_image_get_channels (image);
  g_autoptr (GString) noise = g_string_new (NULL);
  for (int i = 0; i < MIN (channels, MAX_CHANNELS_LISTED); i++)
    {
      g_autofree char *sigma = lb_format_number (facts->noise[i], 3);
      g_string_append_printf (noise, "%s%s", i > 0 ? " · " : "", sigma);
    }
  lb_fact_row_set (self->noise_row, "%s%s", noise->str, channels > MAX_CHANNELS_LISTED ? " …" : "");
}

static void
update_facts (LbImagePanel *self, LbImage *image)
{
  static const LbTaskKind kind = { .computes = TRUE,
                                   .run = survey,
                                   .free_data = (GDestroyNotify) lb_image_unref,
                                   .free_result = g_free,
                                   .done = on_surveyed };
  int channels = image->info.channels;
  gboolean is_slide = lb_window_state_has_slide (self->state);
  g_autofree char *size = lb_extent_to_string (
      is_slide ? lb_document_get_whole_info (self->state->document).extent : image->info.extent);
  lb_fact_row_set (self->size_row, "%s", size);
  lb_fact_row_set (self->type_row, ngettext ("%d channel of %s", "%d channels of %s", channels),
                   channels, lb_sample_name (image->info.type));

  /* Nobody reads all of a slide's values. */
  LbFactRow *const surveyed[] = { self->range_row, self->mean_row, self->noise_row };
  for (gsize i = 0; i < G_N_ELEMENTS (surveyed); i++)
    {
      lb_fact_row_set (surveyed[i], "…");
      gtk_widget_set_visible (GTK_WIDGET (surveyed[i]), !is_slide);
    }
  lb_job_replace (
      &self->survey,
      is_slide ? NULL : lb_window_state_start (self->state, &kind, self, lb_image_ref (image)));
}

static void
list_channels (LbImagePanel *self, const LbImageInfo *info)
{
  const char *const colors[] = { _ ("Red"), _ ("Green"), _ ("Blue") };
  gboolean is_color = info->display.is_color && info->channels == G_N_ELEMENTS (colors);
  if (self->listed_channels == info->channels && self->listed_as_color == is_color)
    return;

  g_autoptr (GtkStringList) names = gtk_string_list_new ((const char *[]){ _ ("All"), NULL });
  for (int i = 0; i < info->channels; i++)
    gtk_string_list_take (names, is_color ? g_strdup (colors[i]) : g_strdup_printf ("%d", i + 1));
  adw_combo_row_set_model (self->channel_row, G_LIST_MODEL (names));
  self->listed_channels = info->channels;
  self->listed_as_color = is_color;
}

static void
update_axes (LbImagePanel *self, LbDocument *document, const LbImageInfo *info)
{
  gboolean is_film, can_be_film = lb_document_can_be_film (document);
  g_object_get (document, "is-film", &is_film, NULL);
  list_channels (self, info);
  adw_combo_row_set_selected (self->channel_row,
                              lb_document_get_channel (document) - LB_ALL_CHANNELS);
  gtk_switch_set_active (self->series_switch, is_film);
  gtk_widget_set_visible (GTK_WIDGET (self->channel_row), info->channels > 1);
  gtk_widget_set_visible (self->series_row, can_be_film);

  gboolean has_time = lb_document_get_n_time_points (document) > 1;
  g_object_set (self->interval_entry, "value", info->geometry.frame_interval, NULL);
  gtk_widget_set_visible (self->interval_row, has_time);
  gtk_widget_set_visible (self->axes_list, info->channels > 1 || can_be_film || has_time);
}

static void
update_spacing (LbImagePanel *self, const LbImageInfo *info)
{
  g_object_set (self->x_entry, "value", info->geometry.spacing[0], NULL);
  g_object_set (self->y_entry, "value", info->geometry.spacing[1], NULL);
  g_object_set (self->z_entry, "value", info->geometry.spacing[2], "visible",
                info->extent.depth > 1, NULL);

  guint row = 0, n_rows = g_list_model_get_n_items (G_LIST_MODEL (self->unit_names));
  while (row < G_N_ELEMENTS (units) && !g_str_equal (units[row], info->geometry.unit))
    row++;
  if (row == G_N_ELEMENTS (units))
    gtk_string_list_splice (self->unit_names, row, n_rows - row,
                            (const char *[]){ info->geometry.unit, NULL });
  gtk_drop_down_set_selected (self->unit_choice, row);
}

static void
update (LbImagePanel *self)
{
  LbDocument *document = self->state->document;
  if (document == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  LbImage *image = lb_document_get_image (document);
  self->is_updating = TRUE;
  update_axes (self, document, &image->info);
  LbImageInfo whole = lb_document_get_whole_info (document);
  update_spacing (self, &whole);
  update_facts (self, image);
  self->is_updating = FALSE;
}

static gboolean
is_users_change (LbImagePanel *self)
{
  return !self->is_updating && self->state != NULL && gtk_widget_get_mapped (GTK_WIDGET (self));
}

static void
on_channel_selected (LbImagePanel *self)
{
  int row = adw_combo_row_get_selected (self->channel_row);
  if (is_users_change (self) && row >= 0)
    g_object_set (self->state->document, "channel", LB_ALL_CHANNELS + row, NULL);
}

static void
on_series_switched (LbImagePanel *self)
{
  if (is_users_change (self))
    g_object_set (self->state->document, "is-film", gtk_switch_get_active (self->series_switch),
                  NULL);
}

static void
on_interval_typed (LbImagePanel *self)
{
  double seconds = lb_number_entry_get_value (self->interval_entry);
  lb_document_set_frame_interval (self->state->document, isfinite (seconds) ? MAX (seconds, 0) : 0);
  update (self);
}

static void
apply_spacing (LbImagePanel *self)
{
  double spacing[] = { lb_number_entry_get_value (self->x_entry),
                       lb_number_entry_get_value (self->y_entry),
                       lb_number_entry_get_value (self->z_entry) };
  guint row = gtk_drop_down_get_selected (self->unit_choice);
  g_autofree char *unit = g_strdup (
      row < G_N_ELEMENTS (units) ? units[row] : gtk_string_list_get_string (self->unit_names, row));

  if (spacing[0] > 0 && spacing[1] > 0 && spacing[2] > 0)
    lb_document_set_spacing (self->state->document, spacing, unit);
  else
    {
      lb_window_state_say (self->state, _ ("A pixel’s size must be greater than 0."));
      update (self);
    }
}

static void
on_spacing_typed (LbImagePanel *self, LbNumberEntry *entry)
{
  /* Square pixels stay square when their width is typed. */
  LbImageInfo whole = lb_document_get_whole_info (self->state->document);
  const double *old = whole.geometry.spacing;
  if (entry == self->x_entry && old[0] == old[1])
    g_object_set (self->y_entry, "value", lb_number_entry_get_value (entry), NULL);
  apply_spacing (self);
}

static void
on_unit_selected (LbImagePanel *self)
{
  if (is_users_change (self))
    apply_spacing (self);
}

static void
on_spacing_reset (LbImagePanel *self)
{
  lb_document_set_spacing (self->state->document, NULL, NULL);
}

GtkWidget *
lb_image_panel_new (LbWindowState *state)
{
  LbImagePanel *self = g_object_new (LB_TYPE_IMAGE_PANEL, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    gtk_string_list_take (self->unit_names, lb_format_unit (units[i], 1));

  self->state = state;
  gtk_box_prepend (self->groups, lb_second_image_group_new (state));
  gtk_box_prepend (self->groups, lb_threshold_group_new (state));
  gtk_box_reorder_child_after (self->groups, self->axes_list, NULL);
  gtk_box_prepend (self->groups, lb_contrast_group_new (state));
  lb_watch (state, "image-changed", update, self);
  g_signal_connect (self, "map", G_CALLBACK (update), NULL);
  return GTK_WIDGET (self);
}

static void
lb_image_panel_dispose (GObject *object)
{
  lb_job_replace (&LB_IMAGE_PANEL (object)->survey, NULL);
  G_OBJECT_CLASS (lb_image_panel_parent_class)->dispose (object);
}

static void
lb_image_panel_class_init (LbImagePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_image_panel_dispose;

  g_type_ensure (LB_TYPE_FACT_ROW);
  g_type_ensure (LB_TYPE_NUMBER_ENTRY);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("image-panel.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, groups);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, axes_list);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, series_row);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, channel_row);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, series_switch);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, interval_row);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, interval_entry);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, x_entry);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, y_entry);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, z_entry);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, unit_choice);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, unit_names);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, size_row);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, type_row);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, range_row);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, mean_row);
  gtk_widget_class_bind_template_child (widget_class, LbImagePanel, noise_row);
  gtk_widget_class_bind_template_callback (widget_class, on_channel_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_interval_typed);
  gtk_widget_class_bind_template_callback (widget_class, on_series_switched);
  gtk_widget_class_bind_template_callback (widget_class, on_spacing_reset);
  gtk_widget_class_bind_template_callback (widget_class, on_spacing_typed);
  gtk_widget_class_bind_template_callback (widget_class, on_unit_selected);
}

static void
lb_image_panel_init (LbImagePanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
