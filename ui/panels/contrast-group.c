#include "panels/contrast-group.h"

#include "core/hounsfield.h"
#include "core/statistics.h"
#include "widgets/histogram.h"
#include "widgets/number-entry.h"
#include "widgets/widgets.h"

struct _LbContrastGroup
{
  AdwPreferencesGroup parent_instance;
  LbWindowState *state;
  LbHistogram *histogram;
  GtkWidget *black_entry, *white_entry, *invert_button;
  GMenu *ct_section;
  GSimpleActionGroup *actions;
};

G_DEFINE_FINAL_TYPE (LbContrastGroup, lb_contrast_group, ADW_TYPE_PREFERENCES_GROUP)

/* In Hounsfield units. */
static const struct
{
  const char *title;
  double level, width;
} ct_presets[] = {
  { N_ ("CT: Soft Tissue"), 40, 400 }, { N_ ("CT: Lung"), -600, 1500 },
  { N_ ("CT: Bone"), 400, 1800 },      { N_ ("CT: Brain"), 40, 80 },
  { N_ ("CT: Liver"), 60, 160 },
};

static LbImage *
get_image (LbContrastGroup *self)
{
  return lb_document_get_image (self->state->document);
}

static void
set_range (LbContrastGroup *self, double black, double white)
{
  g_object_set (self->state->view, "black", black, "white", white, NULL);
}

static void
use_automatic (GSimpleAction *action, GVariant *parameter, gpointer group)
{
  LbContrastGroup *self = group;
  lb_view_settings_auto_contrast (self->state->view, get_image (self),
                                  lb_document_get_channel (self->state->document));
}

static gpointer
survey (LbJob *job, gpointer image, GError **error)
{
  LbStatistics statistics = lb_image_statistics (image, LB_ALL_CHANNELS);
  return g_memdup2 (&statistics, sizeof statistics);
}

static void
on_surveyed (gpointer group, gpointer result, gpointer image)
{
  const LbStatistics *statistics = result;
  if (statistics != NULL && image == get_image (group) && statistics->max > statistics->min)
    set_range (group, statistics->min, statistics->max);
}

static void
use_full_range (GSimpleAction *action, GVariant *parameter, gpointer group)
{
  static const LbTaskKind kind = { .run = survey,
                                   .free_data = (GDestroyNotify) lb_image_unref,
                                   .free_result = g_free,
                                   .done = on_surveyed };
  lb_window_state_start (LB_CONTRAST_GROUP (group)->state, &kind, group,
                         lb_image_ref (get_image (group)));
}

static void
use_file_window (GSimpleAction *action, GVariant *parameter, gpointer group)
{
  const LbDisplayHints *hints = &get_image (group)->info.display;
  set_range (group, hints->window_low, hints->window_high);
}

static void
use_ct_preset (GSimpleAction *action, GVariant *index, gpointer group)
{
  guint i = g_variant_get_uint32 (index) % G_N_ELEMENTS (ct_presets);
  set_range (group, ct_presets[i].level - ct_presets[i].width / 2,
             ct_presets[i].level + ct_presets[i].width / 2);
}

static void
update (LbContrastGroup *self)
{
  if (self->state->document == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  const LbDisplayHints *hints = &get_image (self)->info.display;
  lb_histogram_set_image (self->histogram, get_image (self),
                          lb_document_get_channel (self->state->document));
  lb_action_set_enabled (self->actions, "file", hints->has_window);

  gboolean is_ct = lb_image_looks_like_ct (get_image (self));
  g_menu_remove_all (self->ct_section);
  for (guint i = 0; is_ct && i < G_N_ELEMENTS (ct_presets); i++)
    {
      g_autoptr (GMenuItem) item = g_menu_item_new (_ (ct_presets[i].title), NULL);
      g_menu_item_set_action_and_target (item, "contrast.ct", "u", i);
      g_menu_append_item (self->ct_section, item);
    }
}

GtkWidget *
lb_contrast_group_new (LbWindowState *state)
{
  static const GActionEntry entries[] = {
    { "auto", use_automatic },
    { "full", use_full_range },
    { "file", use_file_window },
    { "ct", use_ct_preset, "u" },
  };
  LbContrastGroup *self = g_object_new (LB_TYPE_CONTRAST_GROUP, NULL);
  self->state = state;

  g_autoptr (GSimpleActionGroup) actions = self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (actions), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "contrast", G_ACTION_GROUP (actions));

  g_object_bind_property (state->view, "black", self->histogram, "low", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "white", self->histogram, "high", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "black", self->black_entry, "value", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "white", self->white_entry, "value", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "inverted", self->invert_button, "active",
                          LB_BIND_BOTH_WAYS);

  lb_watch (state, "image-changed", update, self);
  g_signal_connect (self, "map", G_CALLBACK (update), NULL);
  return GTK_WIDGET (self);
}

static void
lb_contrast_group_class_init (LbContrastGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (LB_TYPE_HISTOGRAM);
  g_type_ensure (LB_TYPE_NUMBER_ENTRY);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("contrast-group.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbContrastGroup, histogram);
  gtk_widget_class_bind_template_child (widget_class, LbContrastGroup, black_entry);
  gtk_widget_class_bind_template_child (widget_class, LbContrastGroup, white_entry);
  gtk_widget_class_bind_template_child (widget_class, LbContrastGroup, invert_button);
  gtk_widget_class_bind_template_child (widget_class, LbContrastGroup, ct_section);
}

static void
lb_contrast_group_init (LbContrastGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
