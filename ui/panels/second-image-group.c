#include "panels/second-image-group.h"

#include "dialogs/file-dialog.h"
#include "io/image-file.h"
#include "segmentation/second-image.h"
#include "widgets/histogram.h"
#include "widgets/number-entry.h"
#include "widgets/widgets.h"

struct _LbSecondImageGroup
{
  AdwPreferencesGroup parent_instance;
  LbWindowState *state;
  LbHistogram *histogram;
  GtkWidget *controls, *low_entry, *high_entry, *colors;
  GtkLabel *name;
  GtkAdjustment *opacity;

  LbJob *reading;
  LbImage *placed; /* with one time point, or with the document's; NULL for none */
};

G_DEFINE_FINAL_TYPE (LbSecondImageGroup, lb_second_image_group, ADW_TYPE_PREFERENCES_GROUP)

typedef struct
{
  char *path;
  LbImageInfo first;
  LbImage *own; /* a result: its values as the file has them, with no padding */
} Reading;

static void
free_reading (gpointer data)
{
  Reading *reading = data;
  g_free (reading->path);
  g_clear_pointer (&reading->own, lb_image_unref);
  g_free (reading);
}

static void
update (LbSecondImageGroup *self)
{
  LbDocument *document = self->state->document;
  if (document == NULL)
    return;

  const LbImageInfo *info = &lb_document_get_source (document)->info;
  gboolean is_slide = lb_window_state_has_slide (self->state);
  if (self->placed != NULL
      && (is_slide || !lb_extent_equal (self->placed->info.extent, info->extent)))
    g_clear_pointer (&self->placed, lb_image_unref);
  gtk_widget_set_visible (GTK_WIDGET (self),
                          !is_slide && (!info->display.is_color || info->extent.depth > 1));
  gtk_widget_set_visible (self->controls, self->placed != NULL);

  g_autoptr (LbImage) shown = NULL;
  if (self->placed != NULL)
    shown = self->placed->info.n_time_points == 1
                ? lb_image_ref (self->placed)
                : lb_image_select_time_point (self->placed, lb_document_get_time_point (document));
  lb_view_settings_set_second (self->state->view, shown);
}

static void
remove_image (LbSecondImageGroup *self)
{
  lb_job_replace (&self->reading, NULL);
  g_clear_pointer (&self->placed, lb_image_unref);
  update (self);
}

static gpointer
read_image (LbJob *job, gpointer data, GError **error)
{
  Reading *reading = data;
  return lb_read_second_image (reading->path, &reading->first, &reading->own, job, error);
}

static void
on_read (gpointer group, gpointer placed, gpointer data)
{
  LbSecondImageGroup *self = group;
  const Reading *reading = data;
  if (placed == NULL)
    return;

  g_autofree char *name = g_filename_display_basename (reading->path);
  gtk_label_set_text (self->name, name);
  lb_histogram_set_image (self->histogram, reading->own, 0);
  LbRange range = lb_shown_range (reading->own, 0);
  g_object_set (self->state->view, "second-low", range.low, "second-high", range.high, NULL);
  g_clear_pointer (&self->placed, lb_image_unref);
  self->placed = lb_image_ref (placed);
  update (self);
}

static void
open_path (gpointer group, const char *path, gpointer data)
{
  static const LbTaskKind kind = { .activity = N_ ("Opening…"),
                                   .run = read_image,
                                   .free_data = free_reading,
                                   .free_result = (GDestroyNotify) lb_image_unref,
                                   .done = on_read };
  LbSecondImageGroup *self = group;
  Reading reading = { g_strdup (path), lb_document_get_film (self->state->document)->info };
  lb_job_replace (&self->reading, lb_window_state_start (self->state, &kind, self,
                                                         g_memdup2 (&reading, sizeof reading)));
}

static void
choose_file (LbSecondImageGroup *self)
{
  LbFileRequest request = { _ ("Second Image"), GTK_FILE_CHOOSER_ACTION_OPEN, _ ("Images"),
                            lb_readable_endings (), self->state->document };
  lb_choose_file (self, &request, open_path, NULL);
}

static void
choose_folder (LbSecondImageGroup *self)
{
  LbFileRequest request = { _ ("Second Image"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                            .document = self->state->document };
  lb_choose_file (self, &request, open_path, NULL);
}

GtkWidget *
lb_second_image_group_new (LbWindowState *state)
{
  LbSecondImageGroup *self = g_object_new (LB_TYPE_SECOND_IMAGE_GROUP, NULL);
  self->state = state;
  g_object_bind_property (state->view, "second-low", self->histogram, "low", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "second-high", self->histogram, "high", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "second-low", self->low_entry, "value", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "second-high", self->high_entry, "value", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "second-opacity", self->opacity, "value", LB_BIND_BOTH_WAYS);
  g_object_bind_property (state->view, "second-colors", self->colors, "selected",
                          LB_BIND_BOTH_WAYS);
  lb_watch (state, "document-changed", remove_image, self);
  lb_watch (state, "image-changed", update, self);
  return GTK_WIDGET (self);
}

static void
lb_second_image_group_dispose (GObject *object)
{
  LbSecondImageGroup *self = LB_SECOND_IMAGE_GROUP (object);
  lb_job_replace (&self->reading, NULL);
  g_clear_pointer (&self->placed, lb_image_unref);
  G_OBJECT_CLASS (lb_second_image_group_parent_class)->dispose (object);
}

static void
lb_second_image_group_class_init (LbSecondImageGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_second_image_group_dispose;

  g_type_ensure (LB_TYPE_HISTOGRAM);
  g_type_ensure (LB_TYPE_NUMBER_ENTRY);
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("second-image-group.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbSecondImageGroup, histogram);
  gtk_widget_class_bind_template_child (widget_class, LbSecondImageGroup, controls);
  gtk_widget_class_bind_template_child (widget_class, LbSecondImageGroup, low_entry);
  gtk_widget_class_bind_template_child (widget_class, LbSecondImageGroup, high_entry);
  gtk_widget_class_bind_template_child (widget_class, LbSecondImageGroup, colors);
  gtk_widget_class_bind_template_child (widget_class, LbSecondImageGroup, name);
  gtk_widget_class_bind_template_child (widget_class, LbSecondImageGroup, opacity);
  gtk_widget_class_bind_template_callback (widget_class, choose_file);
  gtk_widget_class_bind_template_callback (widget_class, choose_folder);
  gtk_widget_class_bind_template_callback (widget_class, remove_image);
}

static void
lb_second_image_group_init (LbSecondImageGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
