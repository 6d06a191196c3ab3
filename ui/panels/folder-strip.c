#include "panels/folder-strip.h"

#include "project/beside.h"
#include "session/thumbnail.h"
#include "session/workspace-folder.h"
#include "widgets/widgets.h"

#define TILE_WIDTH 88
#define TILE_HEIGHT 56
/* A thumbnail comes out at between half of this and all of it. */
#define THUMBNAIL_SIZE (2 * TILE_WIDTH)

struct _LbFolderStrip
{
  GtkBox parent_instance;
  LbWindowState *state;
  GtkListView *list;
  GtkLabel *tally;

  GStrv paths;
  GtkStringList *names; /* for each path */
  GtkSingleSelection *selection;
  GPtrArray *tiles; /* the GtkListItems that show an image */

  /* By path. */
  GHashTable *thumbnails; /* a NULL one could not be made */
  GHashTable *saved;      /* those with a project beside them */
  GHashTable *worked_on;  /* in this window */
  LbJob *searching;
  gboolean is_reading;
};

G_DEFINE_FINAL_TYPE (LbFolderStrip, lb_folder_strip, GTK_TYPE_BOX)

static guint
count_images (LbFolderStrip *self)
{
  return g_list_model_get_n_items (G_LIST_MODEL (self->names));
}

static gboolean
is_done (LbFolderStrip *self, const char *path)
{
  return g_hash_table_contains (self->saved, path) || g_hash_table_contains (self->worked_on, path);
}

static void
update_tile (GtkListItem *tile, LbFolderStrip *self)
{
  guint position = gtk_list_item_get_position (tile);
  if (position >= count_images (self))
    return;

  const char *path = self->paths[position];
  const char *name = gtk_string_list_get_string (self->names, position);
  GtkWidget *box = gtk_list_item_get_child (tile);
  gtk_picture_set_paintable (g_object_get_data (G_OBJECT (tile), "picture"),
                             g_hash_table_lookup (self->thumbnails, path));
  gtk_widget_set_visible (g_object_get_data (G_OBJECT (tile), "tick"), is_done (self, path));
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (box)), name);
  gtk_widget_set_tooltip_text (box, name);
}

static void
update_marks (LbFolderStrip *self)
{
  guint n_done = 0;
  for (guint i = 0; i < count_images (self); i++)
    n_done += is_done (self, self->paths[i]);
  /* Translators: how many of a folder's images have been worked on. */
  g_autofree char *text = g_strdup_printf (_ ("%u of %u done"), n_done, count_images (self));
  gtk_label_set_text (self->tally, text);
  g_ptr_array_foreach (self->tiles, (GFunc) update_tile, self);
}

static void read_next_thumbnail (LbFolderStrip *self);

/* Why a file has none is told when it is opened. */
static gpointer
read_thumbnail (LbJob *job, gpointer path, GError **error)
{
  g_autoptr (LbImage) image = lb_read_thumbnail (path, THUMBNAIL_SIZE, job, NULL);
  g_strfreev (lb_job_take_warnings (job));
  if (image == NULL)
    return g_object_new (G_TYPE_OBJECT, NULL);
  LbExtent extent = image->info.extent;
  return gdk_memory_texture_new (extent.width, extent.height, GDK_MEMORY_R8G8B8, image->bytes,
                                 (gsize) 3 * extent.width);
}

static void
on_thumbnail_read (gpointer strip, gpointer result, gpointer path)
{
  LbFolderStrip *self = strip;
  self->is_reading = FALSE;
  g_hash_table_insert (self->thumbnails, g_strdup (path),
                       GDK_IS_TEXTURE (result) ? g_object_ref (result) : NULL);
  g_ptr_array_foreach (self->tiles, (GFunc) update_tile, self);
  read_next_thumbnail (self);
}

/* One at a time, and only those in sight: the list itself keeps some two hundred tiles. */
static void
read_next_thumbnail (LbFolderStrip *self)
{
  static const LbTaskKind kind = { .run = read_thumbnail,
                                   .free_data = g_free,
                                   .free_result = g_object_unref,
                                   .done = on_thumbnail_read };
  GtkAdjustment *scroll = gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->list));
  double width = gtk_adjustment_get_upper (scroll), left = gtk_adjustment_get_value (scroll);
  if (self->is_reading || width <= 0 || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  guint count = count_images (self);
  double end = (left + gtk_adjustment_get_page_size (scroll)) / width * count;
  for (guint i = (guint) (left / width * count); i < count && i < end + 1; i++)
    if (!g_hash_table_contains (self->thumbnails, self->paths[i]))
      {
        self->is_reading = TRUE;
        lb_window_state_start (self->state, &kind, self, g_strdup (self->paths[i]));
        return;
      }
}

static GHashTable *
new_path_set (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static gpointer
find_saved (LbJob *job, gpointer paths, GError **error)
{
  g_autoptr (GHashTable) saved = new_path_set ();
  for (char **path = paths; *path != NULL; path++)
    {
      g_auto (GStrv) projects = lb_project_list_beside (*path, NULL);
      if (!lb_job_check (job, error))
        return NULL;
      if (projects != NULL && projects[0] != NULL)
        g_hash_table_add (saved, g_strdup (*path));
    }
  return g_steal_pointer (&saved);
}

static void
on_saved_found (gpointer strip, gpointer saved, gpointer paths)
{
  LbFolderStrip *self = strip;
  if (saved == NULL)
    return;
  g_hash_table_unref (self->saved);
  self->saved = g_hash_table_ref (saved);
  update_marks (self);
}

static void
list_images (LbFolderStrip *self, const char *const *paths)
{
  static const LbTaskKind kind = { .run = find_saved,
                                   .free_data = (GDestroyNotify) g_strfreev,
                                   .free_result = (GDestroyNotify) g_hash_table_unref,
                                   .done = on_saved_found };
  gtk_string_list_splice (self->names, 0, count_images (self), NULL);
  g_hash_table_remove_all (self->thumbnails);
  g_strfreev (self->paths);
  self->paths = g_strdupv ((GStrv) paths);

  g_auto (GStrv) names = g_new0 (char *, g_strv_length (self->paths) + 1);
  for (guint i = 0; paths[i] != NULL; i++)
    names[i] = g_filename_display_basename (paths[i]);
  gtk_string_list_splice (self->names, 0, 0, (const char *const *) names);
  lb_job_replace (&self->searching,
                  lb_window_state_start (self->state, &kind, self, g_strdupv (self->paths)));
}

static void
follow_work (LbFolderStrip *self)
{
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  g_hash_table_unref (self->worked_on);
  self->worked_on = lb_workspace_list_worked_on (self->state->workspace);
  update_marks (self);
}

/* A list can only scroll once it has been laid out. */
static gboolean
scroll_to_present (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  LbFolderStrip *self = LB_FOLDER_STRIP (widget);
  guint selected = gtk_single_selection_get_selected (self->selection);
  if (gtk_widget_get_width (GTK_WIDGET (self->list)) == 0)
    return G_SOURCE_CONTINUE;

  if (selected != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action (GTK_WIDGET (self->list), "list.scroll-to-item", "u", selected);
  read_next_thumbnail (self);
  return G_SOURCE_REMOVE;
}

static void
follow_folder (LbFolderStrip *self)
{
  const char *const *paths = lb_workspace_get_images (self->state->workspace);
  int position = lb_workspace_get_position (self->state->workspace);
  if (position < 0 || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  if (self->paths == NULL || !g_strv_equal (paths, (const char *const *) self->paths))
    list_images (self, paths);
  gtk_single_selection_set_selected (self->selection, position);
  gtk_widget_add_tick_callback (GTK_WIDGET (self), scroll_to_present, NULL, NULL);
  follow_work (self);
}

static void
go_to (LbFolderStrip *self, guint position)
{
  int present = lb_workspace_get_position (self->state->workspace);
  if (present >= 0 && (int) position != present)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.step-in-folder", "i",
                                (int) position - present);
}

/* The list's own activation by one click would select whatever the pointer passes over. */
static void
on_tile_clicked (GtkListItem *tile)
{
  GtkWidget *strip = gtk_widget_get_ancestor (gtk_list_item_get_child (tile), LB_TYPE_FOLDER_STRIP);
  go_to (LB_FOLDER_STRIP (strip), gtk_list_item_get_position (tile));
}

static void
set_up_tile (LbFolderStrip *self, GtkListItem *tile)
{
  GtkWidget *picture =
      g_object_new (GTK_TYPE_PICTURE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkWidget *tick = g_object_new (GTK_TYPE_IMAGE, "icon-name", "object-select-symbolic", "halign",
                                  GTK_ALIGN_END, "valign", GTK_ALIGN_START, NULL);
  gtk_widget_add_css_class (tick, "tick");
  lb_widget_set_name (tick, _ ("Done"));
  GtkWidget *frame = gtk_overlay_new ();
  gtk_widget_set_size_request (frame, TILE_WIDTH, TILE_HEIGHT);
  gtk_overlay_add_overlay (GTK_OVERLAY (frame), picture);
  gtk_overlay_add_overlay (GTK_OVERLAY (frame), tick);

  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                   "max-width-chars", 1, NULL);
  gtk_widget_add_css_class (label, "caption");
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  gtk_box_append (GTK_BOX (box), frame);
  gtk_box_append (GTK_BOX (box), label);

  GtkGesture *click = gtk_gesture_click_new ();
  lb_watch (click, "released", on_tile_clicked, tile);
  gtk_widget_add_controller (box, GTK_EVENT_CONTROLLER (click));
  g_object_set_data (G_OBJECT (tile), "picture", picture);
  g_object_set_data (G_OBJECT (tile), "tick", tick);
  gtk_list_item_set_selectable (tile, FALSE);
  gtk_list_item_set_child (tile, box);
}

static void
bind_tile (LbFolderStrip *self, GtkListItem *tile)
{
  g_ptr_array_add (self->tiles, tile);
  update_tile (tile, self);
}

static void
unbind_tile (LbFolderStrip *self, GtkListItem *tile)
{
  g_ptr_array_remove_fast (self->tiles, tile);
}

GtkWidget *
lb_folder_strip_new (LbWindowState *state)
{
  LbFolderStrip *self = g_object_new (LB_TYPE_FOLDER_STRIP, NULL);
  self->state = state;

  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();
  lb_watch (factory, "setup", set_up_tile, self);
  lb_watch (factory, "bind", bind_tile, self);
  lb_watch (factory, "unbind", unbind_tile, self);
  g_object_set (self->list, "factory", factory, "model", self->selection, NULL);

  GtkAdjustment *scroll = gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->list));
  lb_watch (scroll, "changed", read_next_thumbnail, self);
  lb_watch (scroll, "value-changed", read_next_thumbnail, self);
  lb_watch (state->workspace, "notify::has-next", follow_folder, self);
  lb_watch (state, "state-changed", follow_work, self);
  g_signal_connect_after (self, "map", G_CALLBACK (follow_folder), NULL);
  return GTK_WIDGET (self);
}

static void
lb_folder_strip_finalize (GObject *object)
{
  LbFolderStrip *self = LB_FOLDER_STRIP (object);
  lb_job_replace (&self->searching, NULL);
  g_object_unref (self->selection);
  g_strfreev (self->paths);
  g_ptr_array_unref (self->tiles);
  g_hash_table_unref (self->thumbnails);
  g_hash_table_unref (self->saved);
  g_hash_table_unref (self->worked_on);
  G_OBJECT_CLASS (lb_folder_strip_parent_class)->finalize (object);
}

static void
lb_folder_strip_class_init (LbFolderStripClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  G_OBJECT_CLASS (klass)->finalize = lb_folder_strip_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, LB_RESOURCE ("folder-strip.ui"));
  gtk_widget_class_bind_template_child (widget_class, LbFolderStrip, list);
  gtk_widget_class_bind_template_child (widget_class, LbFolderStrip, tally);
  gtk_widget_class_bind_template_callback (widget_class, go_to);
}

static void
drop_thumbnail (gpointer texture)
{
  if (texture != NULL)
    g_object_unref (texture);
}

static void
lb_folder_strip_init (LbFolderStrip *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->names = gtk_string_list_new (NULL);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->names));
  self->tiles = g_ptr_array_new ();
  self->thumbnails = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, drop_thumbnail);
  self->saved = new_path_set ();
  self->worked_on = new_path_set ();
}
