/* The Export button and its menu. */
#include "dialogs/export.h"
#include "segmentation/results.h"
#include "window/window-private.h"

static void
export_mask (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  lb_export_result (window, LB_WINDOW (window)->state, LB_RESULT_OBJECTS, NULL);
}

static void
export_as (GSimpleAction *action, GVariant *ending, gpointer window)
{
  for (const LbExportFormat *format = lb_export_formats (); format->ending != NULL; format++)
    if (g_str_equal (format->ending, g_variant_get_string (ending, NULL)))
      lb_export_result (window, LB_WINDOW (window)->state, LB_RESULT_OBJECTS, format->ending);
}

static void
export_selected (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  lb_export_selected_surfaces (window, LB_WINDOW (window)->state);
}

static void
export_outline (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  lb_export_result (window, LB_WINDOW (window)->state, LB_RESULT_OUTLINE_IMAGE, NULL);
}

static void
export_phi (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  lb_export_result (window, LB_WINDOW (window)->state, LB_RESULT_PHI, ".tif");
}

static void
export_overlay (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  lb_export_overlay (window, LB_WINDOW (window)->state);
}

static void
export_filtered (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  LbWindowState *state = LB_WINDOW (window)->state;
  lb_export_image (window, state, lb_document_get_image (state->document), "-filtered");
}

/* Lists the formats that can hold this document's objects. */
static void
update_formats (LbWindow *self, LbDocument *document)
{
  g_autoptr (LbSegmentation) segmentation = lb_document_copy_segmentation (document);
  g_menu_remove_all (self->formats_section);
  for (const LbExportFormat *format = lb_export_formats (); format->ending != NULL; format++)
    {
      if (!lb_segmentation_fits_format (segmentation, format))
        continue;

      g_autofree char *label = g_strconcat (_ (format->title), "…", NULL);
      g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);
      g_menu_item_set_action_and_target (item, "win.export-as", "s", format->ending);
      g_menu_append_item (self->formats_section, item);
    }
}

static void
update_actions (LbWindow *self)
{
  /* Only the first two serve a slide. */
  static const char *const names[] = { "export-mask", "export-as",      "export-outline",
                                       "export-phi",  "export-overlay", NULL };
  LbDocument *document = self->state->document;
  gboolean is_filtered = FALSE;

  if (document != NULL)
    {
      g_object_get (document, "is-filtered", &is_filtered, NULL);
      update_formats (self, document);
    }
  lb_window_need_document (self, names);
  for (int i = 2; lb_window_state_has_slide (self->state) && names[i] != NULL; i++)
    lb_action_set_enabled (self, names[i], FALSE);
  lb_action_set_enabled (self, "export-filtered", is_filtered);
}

static void
offer_selected (LbWindow *self)
{
  LbDocument *document = self->state->document;
  lb_action_set_enabled (self, "export-selected",
                         document != NULL && lb_document_count_selected (document) > 0
                             && lb_document_get_n_time_points (document) == 1
                             && lb_document_get_image (document)->info.extent.depth > 1);
}

void
lb_window_init_exporting (LbWindow *self)
{
  static const GActionEntry entries[] = {
    { "export-mask", export_mask },         { "export-as", export_as, "s" },
    { "export-outline", export_outline },   { "export-phi", export_phi },
    { "export-overlay", export_overlay },   { "export-filtered", export_filtered },
    { "export-selected", export_selected },
  };
  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  lb_watch (self->state, "image-changed", update_actions, self);
  lb_watch (self->state, "image-changed", offer_selected, self);
  lb_watch (self->state, "selection-changed", offer_selected, self);
  update_actions (self);
  offer_selected (self);
}
