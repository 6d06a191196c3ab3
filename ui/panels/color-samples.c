#include "panels/color-samples.h"

#include "dialogs/file-dialog.h"
#include "io/color-csv.h"
#include "ops/filters/colors.h"
#include "widgets/widgets.h"

struct _LbColorSamples
{
  AdwBin parent_instance;
  LbWindowState *state;
  AdwActionRow *row;
  GtkWidget *save_button;
  LbImage *kept;   /* from a file, or painted on images that were open before */
  LbImage *colors; /* those, and the ones under the present area */
  LbJob *picking;
};

G_DEFINE_FINAL_TYPE (LbColorSamples, lb_color_samples, ADW_TYPE_BIN)

static guint changed_signal;

static const char *const csv_endings[] = { "csv", "tsv", "txt", NULL };

/* What a task needs; it uses some of these. */
typedef struct
{
  LbImage *image, *area, *colors;
  char *path;
} Work;

static void
work_free (gpointer data)
{
  Work *work = data;
  g_clear_pointer (&work->image, lb_image_unref);
  g_clear_pointer (&work->area, lb_image_unref);
  g_clear_pointer (&work->colors, lb_image_unref);
  g_free (work->path);
  g_free (work);
}

static void
set_image (LbImage **slot, LbImage *image)
{
  g_autoptr (LbImage) old = *slot;
  *slot = image != NULL ? lb_image_ref (image) : NULL;
}

LbImage *
lb_color_samples_get (LbColorSamples *self)
{
  return self->colors;
}

static void
set_colors (LbColorSamples *self, LbImage *colors)
{
  int count = colors != NULL ? lb_image_get_width (colors) : 0;
  g_autofree char *text = g_strdup_printf (ngettext ("%d color", "%d colors", count), count);
  set_image (&self->colors, colors);
  adw_action_row_set_subtitle (self->row, text);
  gtk_widget_set_sensitive (self->save_button, colors != NULL);
  g_signal_emit (self, changed_signal, 0);
}

static gpointer
pick (LbJob *job, gpointer data, GError **error)
{
  Work *work = data;
  g_autoptr (LbImage) picked = lb_colors_pick (work->image, work->area, error);
  if (picked == NULL || work->colors == NULL)
    return g_steal_pointer (&picked);

  LbImageInfo info = picked->info;
  gsize kept_size = lb_image_info_bytes (&work->colors->info);
  info.extent.width += lb_image_get_width (work->colors);
  gpointer samples;
  LbImage *both = lb_image_alloc (&info, &samples, error);
  if (both != NULL)
    memcpy (mempcpy (samples, work->colors->data, kept_size), picked->data,
            lb_image_info_bytes (&picked->info));
  return both;
}

static void
on_picked (gpointer samples, gpointer colors, gpointer data)
{
  if (colors != NULL)
    set_colors (samples, colors);
}

static void
on_area_changed (LbColorSamples *self)
{
  static const LbTaskKind kind = { .run = pick,
                                   .free_data = work_free,
                                   .free_result = (GDestroyNotify) lb_image_unref,
                                   .done = on_picked };
  gboolean has_area;
  g_object_get (self->state->viewer, "has-area", &has_area, NULL);
  if (!has_area)
    set_image (&self->kept, self->colors);
  if (!has_area || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  g_autoptr (GError) error = NULL;
  LbImage *area = lb_viewer_copy_area (self->state->viewer, &error);
  lb_window_state_report (self->state, error);
  if (area == NULL)
    return;

  Work *work = g_new0 (Work, 1);
  work->area = area;
  set_image (&work->image, lb_document_get_image (self->state->document));
  set_image (&work->colors, self->kept);
  lb_job_replace (&self->picking, lb_window_state_start (self->state, &kind, self, work));
}

static void
start_afresh (LbColorSamples *self, LbImage *colors)
{
  lb_job_replace (&self->picking, NULL);
  lb_viewer_clear_area (self->state->viewer);
  set_image (&self->kept, colors);
  set_colors (self, colors);
}

static void
on_clear (LbColorSamples *self)
{
  start_afresh (self, NULL);
}

static gpointer
load (LbJob *job, gpointer path, GError **error)
{
  return lb_colors_load (path, error);
}

static void
on_loaded (gpointer samples, gpointer colors, gpointer path)
{
  if (colors != NULL)
    start_afresh (samples, colors);
}

static void
load_path (gpointer samples, const char *path, gpointer data)
{
  static const LbTaskKind kind = { .activity = N_ ("Opening…"),
                                   .run = load,
                                   .free_data = g_free,
                                   .free_result = (GDestroyNotify) lb_image_unref,
                                   .done = on_loaded };
  lb_window_state_start (LB_COLOR_SAMPLES (samples)->state, &kind, samples, g_strdup (path));
}

static void
on_open (LbColorSamples *self)
{
  LbFileRequest request = { _ ("Open Color Samples"), GTK_FILE_CHOOSER_ACTION_OPEN,
                            _ ("Color Tables"), csv_endings, self->state->document };
  lb_choose_file (self, &request, load_path, NULL);
}

static gpointer
save (LbJob *job, gpointer data, GError **error)
{
  Work *work = data;
  return lb_colors_save (work->colors, work->path, error) ? work->path : NULL;
}

static void
on_saved (gpointer samples, gpointer path, gpointer data)
{
  lb_window_state_say_saved (LB_COLOR_SAMPLES (samples)->state, path);
}

static void
save_to (gpointer samples, const char *path, gpointer data)
{
  static const LbTaskKind kind = { .activity = N_ ("Saving…"),
                                   .writes = TRUE,
                                   .run = save,
                                   .free_data = work_free,
                                   .done = on_saved };
  LbColorSamples *self = samples;
  if (self->colors == NULL)
    return;

  Work *work = g_new0 (Work, 1);
  work->path = g_strdup (path);
  set_image (&work->colors, self->colors);
  lb_window_state_start (self->state, &kind, self, work);
}

static void
on_save (LbColorSamples *self)
{
  LbFileRequest request = { _ ("Save Color Samples"),
                            GTK_FILE_CHOOSER_ACTION_SAVE,
                            _ ("Color Tables"),
                            csv_endings,
                            self->state->document,
                            "-colors",
                            ".csv" };
  lb_choose_file (self, &request, save_to, NULL);
}

GtkWidget *
lb_color_samples_new (LbWindowState *state)
{
  LbColorSamples *self = g_object_new (LB_TYPE_COLOR_SAMPLES, NULL);
  self->state = state;
  lb_watch (state->viewer, "area-changed", on_area_changed, self);
  set_colors (self, NULL);
  return GTK_WIDGET (self);
}

static void
lb_color_samples_dispose (GObject *object)
{
  LbColorSamples *self = LB_COLOR_SAMPLES (object);
  lb_job_replace (&self->picking, NULL);
  set_image (&self->kept, NULL);
  set_image (&self->colors, NULL);
  G_OBJECT_CLASS (lb_color_samples_parent_class)->dispose (object);
}

static void
lb_color_samples_class_init (LbColorSamplesClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_color_samples_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("color-samples.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbColorSamples, row);
  gtk_widget_class_bind_template_child (widget_class, LbColorSamples, save_button);
  gtk_widget_class_bind_template_callback (widget_class, on_clear);
  gtk_widget_class_bind_template_callback (widget_class, on_open);
  gtk_widget_class_bind_template_callback (widget_class, on_save);
  changed_signal = g_signal_new ("changed", LB_TYPE_COLOR_SAMPLES, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
lb_color_samples_init (LbColorSamples *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
