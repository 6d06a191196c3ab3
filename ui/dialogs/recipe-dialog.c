#include "dialogs/recipe-dialog.h"

#include "dialogs/file-dialog.h"
#include "project/recipe.h"
#include "segmentation/results.h"
#include "widgets/widgets.h"

struct _LbRecipeDialog
{
  AdwWindow parent_instance;
  LbWindowState *state;
  LbOperation *classifier;
  AdwComboRow *method_row;   /* in the order of LbSeedMethod */
  AdwComboRow *polarity_row; /* and of LbPolarity */
  GtkWidget *colors_row, *seeds_row, *part_row, *model_row, *save_button;
  GtkEditable *seeds_entry;
  GtkSwitch *part_switch, *model_switch;
  AdwPreferencesGroup *exports_group;
  GPtrArray *export_checks; /* each named after its ending */
};

G_DEFINE_FINAL_TYPE (LbRecipeDialog, lb_recipe_dialog, ADW_TYPE_WINDOW)

typedef struct
{
  LbRecipe *recipe;
  char *path;
} Saving;

static void
update (LbRecipeDialog *self)
{
  if (self->state == NULL)
    return;

  LbSeedMethod method = adw_combo_row_get_selected (self->method_row);
  gboolean lacks_colors = method == LB_SEED_COLORS && self->classifier == NULL;
  gboolean lacks_name = method == LB_SEED_FILES && !*gtk_editable_get_text (self->seeds_entry);
  gtk_widget_set_visible (GTK_WIDGET (self->polarity_row), method == LB_SEED_THRESHOLD);
  gtk_widget_set_visible (self->colors_row, lacks_colors);
  gtk_widget_set_visible (self->seeds_row, method == LB_SEED_FILES);
  gtk_widget_set_visible (self->part_row, method != LB_SEED_FIND);
  gtk_widget_set_visible (self->model_row, method != LB_SEED_FIND);
  gtk_widget_set_sensitive (self->save_button, !lacks_colors && !lacks_name);
}

static void
describe_image (LbRecipe *recipe, LbDocument *document)
{
  const char *unit;
  if (lb_document_get_typed_spacing (document, recipe->spacing, &unit))
    recipe->unit = g_strdup (unit);
  recipe->channel = lb_document_get_channel (document);

  GPtrArray *filters = lb_document_get_filters (document);
  for (guint i = 0; filters != NULL && i < filters->len; i++)
    g_ptr_array_add (recipe->filters, lb_operation_copy (filters->pdata[i]));
}

static LbRecipe *
make_recipe (LbRecipeDialog *self)
{
  LbRecipe *recipe = lb_recipe_new ();
  describe_image (recipe, self->state->document);
  lb_proposer_describe (self->state->proposer, recipe);

  recipe->method = adw_combo_row_get_selected (self->method_row);
  recipe->threshold.polarity = adw_combo_row_get_selected (self->polarity_row);
  recipe->split = gtk_switch_get_active (self->part_switch);
  recipe->threshold.keep_whole = !recipe->split;
  if (recipe->method == LB_SEED_COLORS)
    recipe->classify = lb_operation_copy (self->classifier);
  if (recipe->method == LB_SEED_FILES)
    recipe->seeds = g_strdup (gtk_editable_get_text (self->seeds_entry));
  if (recipe->method != LB_SEED_FIND && gtk_switch_get_active (self->model_switch))
    recipe->model = lb_operation_copy (lb_controller_get_model (self->state->controller));

  g_autoptr (GStrvBuilder) endings = g_strv_builder_new ();
  for (guint i = 0; i < self->export_checks->len; i++)
    if (gtk_check_button_get_active (self->export_checks->pdata[i]))
      g_strv_builder_add (endings, gtk_widget_get_name (self->export_checks->pdata[i]));
  g_strfreev (recipe->exports);
  recipe->exports = g_strv_builder_end (endings);
  return recipe;
}

static gpointer
save (LbJob *job, gpointer data, GError **error)
{
  Saving *saving = data;
  return lb_recipe_save (saving->recipe, saving->path, error) ? saving->path : NULL;
}

static void
saving_free (gpointer data)
{
  Saving *saving = data;
  lb_recipe_free (saving->recipe);
  g_free (saving->path);
  g_free (saving);
}

static void
on_saved (gpointer dialog, gpointer path, gpointer data)
{
  lb_window_state_say_saved (LB_RECIPE_DIALOG (dialog)->state, path);
  if (path != NULL)
    gtk_window_close (dialog);
}

static void
save_to (gpointer dialog, const char *path, gpointer data)
{
  static const LbTaskKind kind = { .activity = N_ ("Saving…"),
                                   .writes = TRUE,
                                   .run = save,
                                   .free_data = saving_free,
                                   .done = on_saved };
  Saving saving = { make_recipe (dialog), g_strdup (path) };
  lb_window_state_start (LB_RECIPE_DIALOG (dialog)->state, &kind, dialog,
                         g_memdup2 (&saving, sizeof saving));
}

static void
on_save (LbRecipeDialog *self)
{
  const char *const endings[] = { &LB_RECIPE_ENDING[1], NULL };
  LbFileRequest request = { _ ("Save Recipe As"),  GTK_FILE_CHOOSER_ACTION_SAVE,
                            _ ("Recipes"),         endings,
                            self->state->document, "-recipe",
                            LB_RECIPE_ENDING,      .insists = TRUE };
  lb_choose_file (self, &request, save_to, NULL);
}

static void
add_export (LbRecipeDialog *self, const LbExportFormat *format)
{
  GtkWidget *check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "name", format->ending, "active",
                    g_str_equal (format->ending, ".tif"), "valign", GTK_ALIGN_CENTER, NULL);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", _ (format->title), NULL);
  adw_action_row_add_prefix (row, check);
  adw_action_row_set_activatable_widget (row, check);
  adw_preferences_group_add (self->exports_group, GTK_WIDGET (row));
  lb_widget_set_name (check, _ (format->title));
  g_ptr_array_add (self->export_checks, check);
}

static void
offer_last_preview (LbRecipeDialog *self)
{
  g_autoptr (LbRecipe) preview = lb_recipe_new ();
  LbProposer *proposer = self->state->proposer;
  if (!lb_proposer_describe (proposer, preview))
    preview->method = self->classifier ? LB_SEED_COLORS : LB_SEED_THRESHOLD;
  else
    gtk_switch_set_active (self->model_switch, lb_proposer_get_refines (proposer));
  adw_combo_row_set_selected (self->method_row, preview->method);
  adw_combo_row_set_selected (self->polarity_row, preview->threshold.polarity);
  gtk_switch_set_active (self->part_switch, !preview->threshold.keep_whole);
}

GtkWindow *
lb_recipe_dialog_new (GtkWindow *parent, LbWindowState *state, LbOperation *classifier)
{
  LbRecipeDialog *self = g_object_new (LB_TYPE_RECIPE_DIALOG, "transient-for", parent, NULL);
  self->state = state;
  self->classifier = classifier != NULL ? lb_operation_copy (classifier) : NULL;
  self->export_checks = g_ptr_array_new ();

  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (state->document);
  for (const LbExportFormat *format = lb_export_formats (); format->ending != NULL; format++)
    if (lb_segmentation_fits_format (segmentation, format) && !g_str_equal (format->ending, ".csv"))
      add_export (self, format);

  offer_last_preview (self);
  update (self);
  return GTK_WINDOW (self);
}

static void
lb_recipe_dialog_dispose (GObject *object)
{
  LbRecipeDialog *self = LB_RECIPE_DIALOG (object);
  g_clear_object (&self->classifier);
  g_clear_pointer (&self->export_checks, g_ptr_array_unref);
  G_OBJECT_CLASS (lb_recipe_dialog_parent_class)->dispose (object);
}

static void
lb_recipe_dialog_class_init (LbRecipeDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_recipe_dialog_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("recipe-dialog.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, method_row);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, polarity_row);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, colors_row);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, seeds_row);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, part_row);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, model_row);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, save_button);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, seeds_entry);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, part_switch);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, model_switch);
  gtk_widget_class_bind_template_child (widget_class, LbRecipeDialog, exports_group);
  gtk_widget_class_bind_template_callback (widget_class, on_save);
  gtk_widget_class_bind_template_callback (widget_class, update);
}

static void
lb_recipe_dialog_init (LbRecipeDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
