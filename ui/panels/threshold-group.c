#include "panels/threshold-group.h"

#include "core/hounsfield.h"
#include "core/statistics.h"
#include "widgets/histogram.h"
#include "widgets/number-entry.h"
#include "widgets/widgets.h"

struct _LbThresholdGroup
{
  AdwPreferencesGroup parent_instance;
  LbWindowState *state;
  LbHistogram *histogram;
  GtkWidget *toggle, *controls, *low_entry, *high_entry, *presets_button, *limit_button;
  GMenu *presets;

  LbJob *survey;
  LbStatistics statistics;
  int channel; /* for which the range was chosen */
};

G_DEFINE_FINAL_TYPE (LbThresholdGroup, lb_threshold_group, ADW_TYPE_PREFERENCES_GROUP)

/* In Hounsfield units. */
static const struct
{
  const char *title;
  LbRange range;
} ct_presets[] = {
  { N_ ("Bone"), { 200, INFINITY } },
  { N_ ("Muscle and Organs"), { -29, 150 } },
  { N_ ("Fat"), { -190, -30 } },
  { N_ ("Lung and Air"), { -INFINITY, -400 } },
};

typedef struct
{
  LbImage *image;
  int channel;
} Survey;

static const LbViewState *
get_view (LbThresholdGroup *self)
{
  return lb_view_settings_get (self->state->view);
}

/* An open end becomes the image's own, or the other limit where that lies beyond. */
static void
set_range (LbThresholdGroup *self, LbRange range)
{
  g_object_set (self->state->view, "range-low",
                isinf (range.low) ? MIN (self->statistics.min, range.high) : range.low,
                "range-high",
                isinf (range.high) ? MAX (self->statistics.max, range.low) : range.high, NULL);
}

static void
use_preset (GtkWidget *widget, const char *action, GVariant *index)
{
  set_range (LB_THRESHOLD_GROUP (widget),
             ct_presets[g_variant_get_uint32 (index) % G_N_ELEMENTS (ct_presets)].range);
}

static gpointer
run_survey (LbJob *job, gpointer data, GError **error)
{
  const Survey *survey = data;
  LbStatistics statistics = lb_image_statistics (survey->image, survey->channel);
  return g_memdup2 (&statistics, sizeof statistics);
}

static void
free_survey (gpointer survey)
{
  lb_image_unref (((Survey *) survey)->image);
  g_free (survey);
}

static void
on_surveyed (gpointer group, gpointer result, gpointer data)
{
  LbThresholdGroup *self = group;
  const Survey *survey = data;
  if (result == NULL)
    return;

  gboolean is_ct = lb_image_looks_like_ct (survey->image);
  self->statistics = *(LbStatistics *) result;
  lb_histogram_set_image (self->histogram, survey->image, survey->channel);
  lb_histogram_set_extremes (self->histogram, self->statistics.min, self->statistics.max);
  gtk_widget_set_visible (self->presets_button, is_ct);
  gtk_widget_set_sensitive (self->controls, TRUE);
  if (self->channel == survey->channel)
    return;

  LbRange usual = lb_usual_range (survey->image, survey->channel);
  double middle = (usual.low + usual.high) / 2;
  if (!lb_sample_is_float (survey->image->info.type))
    middle = floor (middle) + 1;
  self->channel = survey->channel;
  set_range (self, is_ct ? ct_presets[0].range : (LbRange){ middle, INFINITY });
}

static void
update (LbThresholdGroup *self)
{
  static const LbTaskKind kind = {
    .run = run_survey, .free_data = free_survey, .free_result = g_free, .done = on_surveyed
  };
  LbDocument *document = self->state->document;
  gboolean applies = document != NULL && lb_document_has_one_value (document)
                     && !lb_window_state_has_slide (self->state);
  gtk_widget_set_visible (GTK_WIDGET (self), applies);
  if (!applies && get_view (self)->show_range)
    g_object_set (self->state->view, "show-range", FALSE, NULL);
  gtk_widget_set_visible (self->controls, get_view (self)->show_range);
  lb_job_replace (&self->survey, NULL);
  if (!get_view (self)->show_range)
    {
      gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (self->limit_button), FALSE);
      return;
    }

  Survey survey = { lb_image_ref (lb_document_get_image (document)),
                    MAX (lb_document_get_channel (document), 0) };
  gtk_widget_set_sensitive (self->controls, self->channel == survey.channel);
  lb_job_replace (&self->survey, lb_window_state_start (self->state, &kind, self,
                                                        g_memdup2 (&survey, sizeof survey)));
}

static void
on_document_changed (LbThresholdGroup *self)
{
  self->channel = LB_ALL_CHANNELS;
  g_object_set (self->state->view, "show-range", FALSE, "range-low", 1.0, "range-high", 0.0, NULL);
}

static void
on_make_object (LbThresholdGroup *self)
{
  lb_document_add_range (self->state->document, get_view (self)->range, get_view (self)->box);
  g_object_set (self->state->view, "show-range", FALSE, NULL);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.show-panel", "s", "objects");
  gtk_widget_grab_focus (GTK_WIDGET (self->state->viewer));
}

static void
on_limit_toggled (LbThresholdGroup *self)
{
  LbTool tool = get_view (self)->tool;
  if (gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->limit_button))
      && tool != LB_TOOL_LABEL_ERASER && tool != LB_TOOL_POLYGON)
    g_object_set (self->state->view, "tool", LB_TOOL_LABEL_BRUSH, NULL);
}

GtkWidget *
lb_threshold_group_new (LbWindowState *state)
{
  LbThresholdGroup *self = g_object_new (LB_TYPE_THRESHOLD_GROUP, NULL);
  self->state = state;
  for (guint i = 0; i < G_N_ELEMENTS (ct_presets); i++)
    {
      g_autoptr (GMenuItem) item = g_menu_item_new (_ (ct_presets[i].title), NULL);
      g_menu_item_set_action_and_target (item, "threshold.preset", "u", i);
      g_menu_append_item (self->presets, item);
    }

  g_object_bind_property (state->view, "show-range", self->toggle, "active", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "range-low", self->histogram, "low", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "range-high", self->histogram, "high", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "range-low", self->low_entry, "value", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "range-high", self->high_entry, "value", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "limits-brush", self->limit_button, "active",
                          LB_BIND_BOTH_WAYS);

  lb_watch (state, "document-changed", on_document_changed, self);
  lb_watch (state, "image-changed", update, self);
  lb_watch (state->view, "notify::show-range", update, self);
  return GTK_WIDGET (self);
}

static void
lb_threshold_group_dispose (GObject *object)
{
  lb_job_replace (&LB_THRESHOLD_GROUP (object)->survey, NULL);
  G_OBJECT_CLASS (lb_threshold_group_parent_class)->dispose (object);
}

static void
lb_threshold_group_class_init (LbThresholdGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_threshold_group_dispose;
  gtk_widget_class_install_action (widget_class, "threshold.preset", "u", use_preset);

  g_type_ensure (LB_TYPE_HISTOGRAM);
  g_type_ensure (LB_TYPE_NUMBER_ENTRY);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("threshold-group.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbThresholdGroup, histogram);
  gtk_widget_class_bind_template_child (widget_class, LbThresholdGroup, toggle);
  gtk_widget_class_bind_template_child (widget_class, LbThresholdGroup, controls);
  gtk_widget_class_bind_template_child (widget_class, LbThresholdGroup, low_entry);
  gtk_widget_class_bind_template_child (widget_class, LbThresholdGroup, high_entry);
  gtk_widget_class_bind_template_child (widget_class, LbThresholdGroup, presets_button);
  gtk_widget_class_bind_template_child (widget_class, LbThresholdGroup, limit_button);
  gtk_widget_class_bind_template_child (widget_class, LbThresholdGroup, presets);
  gtk_widget_class_bind_template_callback (widget_class, on_limit_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_make_object);
}

static void
lb_threshold_group_init (LbThresholdGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
