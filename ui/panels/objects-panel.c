#include "panels/objects-panel.h"

#include "panels/object-row.h"
#include "panels/refine-popover.h"
#include "panels/ruler-list.h"
#include "widgets/widgets.h"

#define NO_COLOR 0x9a9996

struct _LbObjectsPanel
{
  GtkBox parent_instance;
  LbWindowState *state;
  GtkLabel *count;
  GtkStack *pages;
  GtkListView *list;
  GtkBox *controls;
  GtkWidget *details, *diameters_button;
  GtkMenuButton *refine_button;
  GtkColorChooser *color_button;
  GtkEditable *name_entry;
  LbRefinePopover *refine;

  GtkSelectionModel *selection;
  GSimpleActionGroup *actions;
  LbObjectFacts *facts;
  LbObject *shown; /* the active object, whose name and colour are below the list */
  GArray *chosen;  /* of LbLabel: the selected ones, to all of which a new name or colour goes */
  gboolean is_syncing;
};

G_DEFINE_FINAL_TYPE (LbObjectsPanel, lb_objects_panel, GTK_TYPE_BOX)

static LbLabel
label_at (LbObjectsPanel *self, guint position)
{
  g_autoptr (LbObject) object = g_list_model_get_item (G_LIST_MODEL (self->selection), position);
  return lb_object_get_label (object);
}

/* GTK_INVALID_LIST_POSITION where there is no such object. */
static guint
position_of (LbObjectsPanel *self, LbLabel label)
{
  guint low = 0, high = g_list_model_get_n_items (G_LIST_MODEL (self->selection));
  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      LbLabel found = label_at (self, middle);
      if (found == label)
        return middle;
      if (found < label)
        low = middle + 1;
      else
        high = middle;
    }
  return GTK_INVALID_LIST_POSITION;
}

static GArray *
selected_labels (LbObjectsPanel *self)
{
  LbDocument *document = self->state->document;
  return document ? lb_document_list_selected (document)
                  : g_array_new (FALSE, FALSE, sizeof (LbLabel));
}

static void
give_name (LbObjectInfo *object, gconstpointer name)
{
  g_autofree char *usual = lb_palette_display_name (object->label);
  lb_object_info_set_name (object, g_str_equal (name, usual) ? NULL : name);
}

static void
give_color (LbObjectInfo *object, gconstpointer rgba)
{
  object->color = lb_color_from_rgba (rgba);
}

static void
rename_chosen (LbObjectsPanel *self)
{
  if (self->shown != NULL)
    lb_document_change_objects (self->state->document, self->chosen, give_name,
                                gtk_editable_get_text (self->name_entry));
}

static gboolean
has_typed_name (LbObjectsPanel *self)
{
  return self->shown != NULL
         && !g_str_equal (gtk_editable_get_text (self->name_entry),
                          lb_object_get_name (self->shown));
}

/* Merely passing through the entry renames nothing. */
static void
commit_name (LbObjectsPanel *self)
{
  if (has_typed_name (self))
    rename_chosen (self);
}

static void
on_name_activated (LbObjectsPanel *self)
{
  if (has_typed_name (self) || self->chosen->len > 1)
    rename_chosen (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->state->viewer));
}

static void
on_color_set (LbObjectsPanel *self)
{
  GdkRGBA rgba;
  gtk_color_chooser_get_rgba (self->color_button, &rgba);
  if (self->shown != NULL)
    lb_document_change_objects (self->state->document, self->chosen, give_color, &rgba);
}

static void
update_details (LbObjectsPanel *self)
{
  GdkRGBA color = lb_color_to_rgba (self->shown ? lb_object_get_color (self->shown) : NO_COLOR);
  gtk_color_chooser_set_rgba (self->color_button, &color);
  gtk_editable_set_text (self->name_entry, self->shown ? lb_object_get_name (self->shown) : "");
  gtk_widget_set_sensitive (self->details, self->shown != NULL);
}

static void
show_details (LbObjectsPanel *self, LbObject *object)
{
  if (self->shown != NULL)
    g_signal_handlers_disconnect_by_data (self->shown, self);
  g_set_object (&self->shown, object);
  if (object != NULL)
    {
      lb_watch (object, "notify::name", update_details, self);
      lb_watch (object, "notify::color", update_details, self);
    }
  update_details (self);
}

static void
follow_selection (LbObjectsPanel *self)
{
  g_array_unref (self->chosen);
  self->chosen = selected_labels (self);

  LbDocument *document = self->state->document;
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->selection));

  lb_action_set_enabled (self->actions, "new", document != NULL);
  lb_action_set_enabled (self->actions, "delete", self->chosen->len > 0);
  lb_action_set_enabled (self->actions, "merge", self->chosen->len > 1);
  lb_action_set_enabled (self->actions, "edit", count > 0);
  lb_action_set_enabled (self->actions, "select", count > 0);
  lb_action_set_enabled (self->actions, "interpolate",
                         count > 0 && lb_document_get_image (document)->info.extent.depth > 1);
}

/* A row that is new, erased or absent from this time point is not yet something to count. */
static void
update_count (LbObjectsPanel *self)
{
  guint rows = g_list_model_get_n_items (G_LIST_MODEL (self->selection)), count = 0;
  for (guint i = 0; i < rows; i++)
    {
      g_autoptr (LbObject) object = g_list_model_get_item (G_LIST_MODEL (self->selection), i);
      count += lb_object_get_pixels (object) > 0;
    }
  g_autofree char *text =
      self->chosen->len > 1 ? g_strdup_printf (_ ("%u of %u selected"), self->chosen->len, rows)
                            : g_strdup_printf (ngettext ("%u object", "%u objects", count), count);
  gtk_label_set_text (self->count, rows > 0 ? text : "");
}

/* Follows the document: its objects, and which of them are selected. */
static void
update (LbObjectsPanel *self)
{
  LbDocument *document = self->state->document;
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->selection));
  gtk_stack_set_visible_child_name (self->pages, count > 0 ? "list" : "empty");

  LbLabel active = document != NULL ? lb_document_get_active_label (document) : 0;
  guint position = position_of (self, active);
  LbObject *object = document != NULL ? lb_document_find_object (document, active) : NULL;
  if (object != self->shown)
    show_details (self, object);

  follow_selection (self);
  gboolean is_new = position != GTK_INVALID_LIST_POSITION
                    && !gtk_selection_model_is_selected (self->selection, position);
  g_autoptr (GtkBitset) selected = gtk_bitset_new_empty ();
  g_autoptr (GtkBitset) all = gtk_bitset_new_range (0, count);
  for (guint i = 0; i < self->chosen->len; i++)
    gtk_bitset_add (selected, position_of (self, g_array_index (self->chosen, LbLabel, i)));
  gtk_bitset_intersect (selected, all);

  self->is_syncing = TRUE;
  if (count > 0)
    gtk_selection_model_set_selection (self->selection, selected, all);
  if (is_new)
    gtk_widget_activate_action (GTK_WIDGET (self->list), "list.scroll-to-item", "u", position);
  self->is_syncing = FALSE;
}

static void
on_selection_changed (LbObjectsPanel *self)
{
  if (self->is_syncing || self->state->document == NULL)
    return;

  LbDocument *document = self->state->document;
  g_autoptr (GtkBitset) selected = gtk_selection_model_get_selection (self->selection);
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  GtkBitsetIter iter;
  guint position;
  for (gboolean more = gtk_bitset_iter_init_first (&iter, selected, &position); more;
       more = gtk_bitset_iter_next (&iter, &position))
    g_array_append_vals (labels, &(LbLabel){ label_at (self, position) }, 1);
  commit_name (self);
  lb_document_select (document, labels, LB_SELECTION_REPLACE);
}

static void
on_activate (LbObjectsPanel *self, guint position)
{
  lb_viewer_reveal (self->state->viewer, label_at (self, position));
}

static void
on_document_changed (LbObjectsPanel *self)
{
  LbDocument *document = self->state->document;
  self->is_syncing = TRUE;
  gtk_multi_selection_set_model (GTK_MULTI_SELECTION (self->selection),
                                 document != NULL ? lb_document_get_objects (document) : NULL);
  self->is_syncing = FALSE;
}

static void
add_object (GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  lb_document_add_object (LB_OBJECTS_PANEL (panel)->state->document);
}

static void
delete_selected (GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  LbDocument *document = LB_OBJECTS_PANEL (panel)->state->document;
  g_autoptr (GArray) labels = selected_labels (panel);
  lb_document_relabel (document, labels, 0);
}

static void
merge_selected (GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  LbDocument *document = LB_OBJECTS_PANEL (panel)->state->document;
  g_autoptr (GArray) labels = selected_labels (panel);
  lb_document_relabel (document, labels, lb_document_get_active_label (document));
}

static void
select_objects (GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  LbDocument *document = LB_OBJECTS_PANEL (panel)->state->document;
  const char *which = g_variant_get_string (parameter, NULL);
  if (g_str_equal (which, "none"))
    lb_document_set_active_label (document, 0);
  else if (g_str_equal (which, "border"))
    lb_document_select_at_border (document);
  else
    lb_document_select_all (document, g_str_equal (which, "all") ? LB_SELECTION_REPLACE
                                                                 : LB_SELECTION_TOGGLE);
}

static void
edit_selected (LbObjectsPanel *self, LbEdit edit, double amount)
{
  LbDocument *document = self->state->document;
  g_autoptr (GArray) labels = selected_labels (self);
  g_autoptr (GVariant) edits_all =
      g_action_group_get_action_state (G_ACTION_GROUP (self->actions), "edit-all");

  lb_document_begin_group (document);
  if (labels->len == 0 || g_variant_get_boolean (edits_all)
      || labels->len == g_list_model_get_n_items (G_LIST_MODEL (self->selection)))
    lb_document_edit_labels (document, edit, 0, amount);
  else
    for (guint i = 0; i < labels->len; i++)
      lb_document_edit_labels (document, edit, g_array_index (labels, LbLabel, i), amount);
  lb_document_end_group (document);
}

static void
edit (GSimpleAction *action, GVariant *name, gpointer panel)
{
  LbEdit kind;
  double amount;
  if (lb_refine_popover_find_edit (LB_OBJECTS_PANEL (panel)->refine,
                                   g_variant_get_string (name, NULL), &kind, &amount))
    edit_selected (panel, kind, amount);
}

static const LbFacts *
get_shown_facts (LbObjectsPanel *self)
{
  return self->shown ? lb_object_facts_get (self->facts, lb_object_get_label (self->shown)) : NULL;
}

static void
update_diameters (LbObjectsPanel *self)
{
  LbDocument *document = self->state->document;
  gtk_widget_set_visible (self->diameters_button,
                          document != NULL && lb_image_is_scan (lb_document_get_source (document)));
  lb_action_set_enabled (self->actions, "diameters", get_shown_facts (self) != NULL);
}

static void
draw_diameters (GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  LbObjectsPanel *self = panel;
  LbDocument *document = self->state->document;
  const LbDiameters *diameters = &get_shown_facts (self)->diameters;
  LbRuler rulers[2];
  rulers[0] = rulers[1] = (LbRuler){ lb_document_get_time_point (document), diameters->axis };
  memcpy (rulers[0].ends, diameters->longest.ends, sizeof rulers[0].ends);
  memcpy (rulers[1].ends, diameters->perpendicular.ends, sizeof rulers[1].ends);
  lb_document_splice_rulers (document, lb_document_get_rulers (document)->len, 0, rulers, 2);
  lb_viewer_reveal_ruler (self->state->viewer, &rulers[0]);
}

static void
follow_mapping (LbObjectsPanel *self)
{
  if (self->facts != NULL)
    lb_object_facts_set_wanted (self->facts, gtk_widget_get_mapped (GTK_WIDGET (self)));
}

static void
interpolate (GSimpleAction *action, GVariant *parameter, gpointer panel)
{
  LbObjectsPanel *self = panel;
  edit_selected (self, LB_EDIT_INTERPOLATE, lb_viewer_get_slice (self->state->viewer).axis);
}

GActionGroup *
lb_objects_panel_get_actions (LbObjectsPanel *self)
{
  return G_ACTION_GROUP (self->actions);
}

GtkWidget *
lb_objects_panel_new (LbWindowState *state, GtkWidget *classes)
{
  static const GActionEntry entries[] = {
    { "new", add_object },           { "delete", delete_selected },
    { "merge", merge_selected },     { "select", select_objects, "s" },
    { "edit", edit, "s" },           { "interpolate", interpolate },
    { "diameters", draw_diameters }, { "edit-all", .state = "false" },
  };
  LbObjectsPanel *self = g_object_new (LB_TYPE_OBJECTS_PANEL, NULL);
  self->state = state;
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);

  self->facts = lb_object_facts_new (state);
  g_autoptr (GtkListItemFactory) factory = lb_object_row_factory_new (self->facts);
  self->selection = GTK_SELECTION_MODEL (gtk_multi_selection_new (NULL));
  gtk_list_view_set_factory (self->list, factory);
  gtk_list_view_set_model (self->list, self->selection);

  gtk_box_append (self->controls, classes);
  gtk_box_append (GTK_BOX (self), lb_ruler_list_new (state));
  self->refine = lb_refine_popover_new (state);
  gtk_menu_button_set_popover (self->refine_button, GTK_WIDGET (self->refine));

  g_signal_connect_after (self, "map", G_CALLBACK (follow_mapping), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (follow_mapping), NULL);
  lb_watch (self->facts, "changed", update_diameters, self);
  lb_watch (self->selection, "selection-changed", on_selection_changed, self);
  lb_watch (state, "document-changed", on_document_changed, self);
  lb_watch (state, "changed", update, self);
  lb_watch (state, "changed", update_count, self);
  lb_watch (state, "selection-changed", update, self);
  lb_watch (state, "selection-changed", update_count, self);
  lb_watch (state, "changed", update_diameters, self);
  lb_watch (state, "selection-changed", update_diameters, self);
  update (self);
  update_diameters (self);
  return GTK_WIDGET (self);
}

static void
lb_objects_panel_dispose (GObject *object)
{
  LbObjectsPanel *self = LB_OBJECTS_PANEL (object);
  g_clear_object (&self->shown);
  g_clear_object (&self->selection);
  g_clear_object (&self->actions);
  g_clear_object (&self->facts);
  g_clear_pointer (&self->chosen, g_array_unref);
  G_OBJECT_CLASS (lb_objects_panel_parent_class)->dispose (object);
}

static void
lb_objects_panel_class_init (LbObjectsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->dispose = lb_objects_panel_dispose;

  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("objects-panel.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, count);
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, pages);
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, list);
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, controls);
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, details);
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, refine_button);
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, color_button);
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, name_entry);
  gtk_widget_class_bind_template_child (widget_class, LbObjectsPanel, diameters_button);
  gtk_widget_class_bind_template_callback (widget_class, commit_name);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_color_set);
  gtk_widget_class_bind_template_callback (widget_class, on_name_activated);
}

static void
lb_objects_panel_init (LbObjectsPanel *self)
{
  self->chosen = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  gtk_widget_init_template (GTK_WIDGET (self));
  lb_widget_prepare (self);
}
