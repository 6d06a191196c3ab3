#include "session/classes.h"

#include "project/folder-notes.h"

/* Each of its values is a colour, a space and a name: "#ff8000 Tumor". */
#define NOTES_KEY "classes"
#define COLOR_LENGTH 7

struct _LbClassList
{
  GObject parent_instance;
  LbDocument *document;
  GSignalGroup *document_signals;
  char *folder;    /* NULL for a picture without a file */
  GArray *classes; /* of LbClass */
};

G_DEFINE_FINAL_TYPE (LbClassList, lb_class_list, G_TYPE_OBJECT)

int
lb_class_list_get_length (LbClassList *self)
{
  return (int) self->classes->len;
}

const LbClass *
lb_class_list_get (LbClassList *self, int index)
{
  return index == LB_NO_CLASS ? NULL : &g_array_index (self->classes, LbClass, index);
}

int
lb_class_list_find (LbClassList *self, const char *name)
{
  for (int i = 0; name != NULL && i < lb_class_list_get_length (self); i++)
    if (g_str_equal (lb_class_list_get (self, i)->name, name))
      return i;
  return LB_NO_CLASS;
}

static LbClass *
enlist (LbClassList *self, const char *name, LbColor color)
{
  if (lb_class_list_find (self, name) == LB_NO_CLASS)
    g_array_append_vals (self->classes, &(LbClass){ g_strdup (name), color }, 1);
  return &g_array_index (self->classes, LbClass, lb_class_list_find (self, name));
}

static void
recall (LbClassList *self)
{
  g_auto (GStrv) lines = self->folder ? lb_folder_notes_get (self->folder, NOTES_KEY) : NULL;
  for (char **line = lines; line != NULL && *line != NULL; line++)
    if (strlen (*line) > COLOR_LENGTH + 1 && (*line)[COLOR_LENGTH] == ' ')
      enlist (self, *line + COLOR_LENGTH + 1, g_ascii_strtoull (*line + 1, NULL, 16) & 0xffffff);
}

static void
remember (LbClassList *self)
{
  g_auto (GStrv) lines = g_new0 (char *, self->classes->len + 1);
  for (int i = 0; i < lb_class_list_get_length (self); i++)
    lines[i] = g_strdup_printf ("#%06x %s", lb_class_list_get (self, i)->color,
                                lb_class_list_get (self, i)->name);

  g_autoptr (GError) error = NULL;
  if (self->folder != NULL
      && !lb_folder_notes_set (self->folder, NOTES_KEY, (const char *const *) lines, &error))
    g_signal_emit_by_name (self, "message", error->message);
}

static void
follow_objects (LbClassList *self)
{
  for (guint i = 0; i < self->classes->len; i++)
    g_array_index (self->classes, LbClass, i).count = 0;

  GListModel *objects = self->document ? lb_document_get_objects (self->document) : NULL;
  for (guint i = 0; objects != NULL && i < g_list_model_get_n_items (objects); i++)
    {
      g_autoptr (LbObject) object = g_list_model_get_item (objects, i);
      const char *name = lb_object_get_class_name (object);
      if (name != NULL)
        enlist (self, name, lb_object_get_color (object))->count +=
            lb_object_get_pixels (object) > 0;
    }
  g_signal_emit_by_name (self, "changed");
}

void
lb_class_list_set_document (LbClassList *self, LbDocument *document)
{
  g_set_object (&self->document, document);
  g_signal_group_set_target (self->document_signals, document);

  const char *path = document ? lb_document_get_image_path (document) : NULL;
  g_free (self->folder);
  self->folder = path ? g_path_get_dirname (path) : NULL;
  g_array_set_size (self->classes, 0);
  recall (self);
  follow_objects (self);
}

static void
give_class (LbObjectInfo *object, gconstpointer data)
{
  const LbClass *class = data;
  if (class != NULL || object->class_name != NULL)
    object->color = class ? class->color : lb_palette_color (object->label);
  lb_object_info_set_class (object, class ? class->name : NULL);
}

static GArray *
list_members (LbClassList *self, int index)
{
  GArray *labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  GListModel *objects = lb_document_get_objects (self->document);
  for (guint i = 0; i < g_list_model_get_n_items (objects); i++)
    {
      g_autoptr (LbObject) object = g_list_model_get_item (objects, i);
      if (g_strcmp0 (lb_object_get_class_name (object), lb_class_list_get (self, index)->name) == 0)
        g_array_append_vals (labels, &(LbLabel){ lb_object_get_label (object) }, 1);
    }
  return labels;
}

void
lb_class_list_add (LbClassList *self)
{
  guint length = self->classes->len;
  for (guint number = length + 1; self->classes->len == length; number++)
    {
      g_autofree char *name = g_strdup_printf (_ ("Class %u"), number);
      enlist (self, name, lb_palette_color (number));
    }
  remember (self);
  follow_objects (self);
}

void
lb_class_list_change (LbClassList *self, int index, const char *name, LbColor color)
{
  g_autofree char *trimmed = g_strstrip (g_strdup (name));
  int holder = lb_class_list_find (self, trimmed);
  LbClass *class = &g_array_index (self->classes, LbClass, index);
  if (holder != LB_NO_CLASS && holder != index)
    g_signal_emit_by_name (self, "message", _ ("Another class has that name"));
  else if (*trimmed != '\0' && (holder != index || color != class->color))
    {
      g_autoptr (GArray) members = list_members (self, index);
      g_free (class->name);
      *class = (LbClass){ g_steal_pointer (&trimmed), color };
      lb_document_change_objects (self->document, members, give_class, class);
      remember (self);
    }
  follow_objects (self);
}

void
lb_class_list_remove (LbClassList *self, int index)
{
  g_autoptr (GArray) members = list_members (self, index);
  lb_document_change_objects (self->document, members, give_class, NULL);
  g_array_remove_index (self->classes, index);
  remember (self);
  follow_objects (self);
}

/* By label, the name that was proposed. An object that has it still is no example. */
static GHashTable *
get_proposed (LbDocument *document)
{
  static const char key[] = "lb-proposed-classes";
  if (g_object_get_data (G_OBJECT (document), key) == NULL)
    g_object_set_data_full (G_OBJECT (document), key,
                            g_hash_table_new_full (NULL, NULL, NULL, g_free),
                            (GDestroyNotify) g_hash_table_unref);
  return g_object_get_data (G_OBJECT (document), key);
}

void
lb_class_list_assign (LbClassList *self, int index)
{
  g_autoptr (GArray) labels = lb_document_list_selected (self->document);
  for (guint i = 0; i < labels->len; i++)
    g_hash_table_remove (get_proposed (self->document),
                         GUINT_TO_POINTER (g_array_index (labels, LbLabel, i)));
  lb_document_change_objects (self->document, labels, give_class, lb_class_list_get (self, index));
}

static int
find_given_class (LbClassList *self, LbLabel label)
{
  LbObject *object = lb_document_find_object (self->document, label);
  const char *name = object ? lb_object_get_class_name (object) : NULL;
  const char *proposed =
      g_hash_table_lookup (get_proposed (self->document), GUINT_TO_POINTER (label));
  return g_strcmp0 (name, proposed) == 0 ? LB_NO_CLASS : lb_class_list_find (self, name);
}

void
lb_class_list_propose (LbClassList *self, const LbMeasurements *measurements)
{
  LbMeasurement *const *rows = (LbMeasurement *const *) measurements->rows->pdata;
  guint count = measurements->rows->len;
  g_autofree int *classes = g_new (int, count);
  for (guint i = 0; i < count; i++)
    classes[i] = find_given_class (self, rows[i]->label);
  if (!lb_propose_classes (measurements, classes, lb_class_list_get_length (self)))
    {
      g_signal_emit_by_name (self, "message",
                             _ ("First give two classes a few objects each: select them, and press "
                                "the class’s number."));
      return;
    }

  lb_document_begin_group (self->document);
  for (int index = 0; index < lb_class_list_get_length (self); index++)
    {
      const LbClass *class = lb_class_list_get (self, index);
      g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (LbLabel));
      for (guint i = 0; i < count; i++)
        if (classes[i] == index && find_given_class (self, rows[i]->label) == LB_NO_CLASS)
          g_array_append_val (labels, rows[i]->label);
      for (guint i = 0; i < labels->len; i++)
        g_hash_table_insert (get_proposed (self->document),
                             GUINT_TO_POINTER (g_array_index (labels, LbLabel, i)),
                             g_strdup (class->name));
      lb_document_change_objects (self->document, labels, give_class, class);
    }
  lb_document_end_group (self->document);
}

LbClassList *
lb_class_list_new (void)
{
  return g_object_new (LB_TYPE_CLASS_LIST, NULL);
}

static void
lb_class_list_finalize (GObject *object)
{
  LbClassList *self = LB_CLASS_LIST (object);
  g_object_unref (self->document_signals);
  g_clear_object (&self->document);
  g_array_unref (self->classes);
  g_free (self->folder);
  G_OBJECT_CLASS (lb_class_list_parent_class)->finalize (object);
}

static void
lb_class_list_class_init (LbClassListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_class_list_finalize;
  g_signal_new ("changed", LB_TYPE_CLASS_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  g_signal_new ("message", LB_TYPE_CLASS_LIST, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);
}

static void
clear_class (gpointer class)
{
  g_free (((LbClass *) class)->name);
}

static void
lb_class_list_init (LbClassList *self)
{
  self->classes = g_array_new (FALSE, FALSE, sizeof (LbClass));
  g_array_set_clear_func (self->classes, clear_class);
  self->document_signals = g_signal_group_new (LB_TYPE_DOCUMENT);
  g_signal_group_connect_swapped (self->document_signals, "changed", G_CALLBACK (follow_objects),
                                  self);
  g_signal_group_connect_swapped (self->document_signals, "objects-changed",
                                  G_CALLBACK (follow_objects), self);
}
