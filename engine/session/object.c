#include "session/object.h"

struct _LbObject
{
  GObject parent_instance;
  LbObjectWriter write;
  gpointer data;
  LbObjectInfo info;
  char *default_name;
  guint64 pixels;
  double size;
};

enum
{
  PROP_NAME = 1,
  PROP_COLOR,
  PROP_HIDDEN,
  PROP_LOCKED,
  PROP_CLASS,
  PROP_LABEL,
  PROP_PIXELS,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (LbObject, lb_object, G_TYPE_OBJECT)

LbLabel
lb_object_get_label (LbObject *self)
{
  return self->info.label;
}

const char *
lb_object_get_name (LbObject *self)
{
  return self->info.name ? self->info.name : self->default_name;
}

const char *
lb_object_get_class_name (LbObject *self)
{
  return self->info.class_name;
}

guint32
lb_object_get_color (LbObject *self)
{
  return self->info.color;
}

gboolean
lb_object_get_hidden (LbObject *self)
{
  return self->info.hidden;
}

gboolean
lb_object_get_locked (LbObject *self)
{
  return self->info.locked;
}

guint64
lb_object_get_pixels (LbObject *self)
{
  return self->pixels;
}

double
lb_object_get_size (LbObject *self)
{
  return self->size;
}

/* A bit for each property that differs. */
static guint
compare_infos (const LbObjectInfo *a, const LbObjectInfo *b)
{
  return (g_strcmp0 (a->name, b->name) != 0) << PROP_NAME | (a->color != b->color) << PROP_COLOR
         | (g_strcmp0 (a->class_name, b->class_name) != 0) << PROP_CLASS
         | (a->hidden != b->hidden) << PROP_HIDDEN | (a->locked != b->locked) << PROP_LOCKED;
}

gboolean
lb_object_update (LbObject *self, const LbObjectInfo *info, guint64 pixels, double size)
{
  guint restyled = compare_infos (&self->info, info);
  guint changed = restyled | (pixels != self->pixels || size != self->size) << PROP_PIXELS;
  lb_object_info_assign (&self->info, info);
  self->pixels = pixels;
  self->size = size;

  for (int id = PROP_NAME; id < N_PROPS; id++)
    if (changed & 1U << id)
      g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
  return restyled != 0;
}

LbObject *
lb_object_new (const LbObjectInfo *info)
{
  LbObject *self = g_object_new (LB_TYPE_OBJECT, NULL);
  self->info.label = info->label;
  self->default_name = lb_palette_display_name (info->label);
  lb_object_update (self, info, 0, 0);
  return self;
}

void
lb_object_set_writer (LbObject *self, LbObjectWriter write, gpointer data)
{
  self->write = write;
  self->data = data;
}

static void
lb_object_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LbObject *self = LB_OBJECT (object);
  if (id == PROP_NAME)
    g_value_set_string (value, lb_object_get_name (self));
  else if (id == PROP_CLASS)
    g_value_set_string (value, self->info.class_name);
  else if (id == PROP_COLOR || id == PROP_LABEL)
    g_value_set_uint (value, id == PROP_COLOR ? self->info.color : self->info.label);
  else if (id == PROP_PIXELS)
    g_value_set_uint64 (value, self->pixels);
  else
    g_value_set_boolean (value, id == PROP_HIDDEN ? self->info.hidden : self->info.locked);
}

static void
lb_object_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LbObject *self = LB_OBJECT (object);
  LbObjectInfo wanted = self->info;
  if (id == PROP_NAME)
    {
      const char *name = g_value_get_string (value);
      wanted.name = name == NULL || *name == '\0' || g_str_equal (name, self->default_name)
                        ? NULL
                        : (char *) name;
    }
  else if (id == PROP_COLOR)
    wanted.color = g_value_get_uint (value);
  else if (id == PROP_HIDDEN)
    wanted.hidden = g_value_get_boolean (value);
  else
    wanted.locked = g_value_get_boolean (value);

  if (self->write != NULL && compare_infos (&self->info, &wanted) != 0)
    self->write (&wanted, self->data);
}

static void
lb_object_finalize (GObject *object)
{
  LbObject *self = LB_OBJECT (object);
  lb_object_info_assign (&self->info, &(LbObjectInfo){ 0 });
  g_free (self->default_name);
  G_OBJECT_CLASS (lb_object_parent_class)->finalize (object);
}

static void
lb_object_class_init (LbObjectClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags readable = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GParamFlags writable = readable | G_PARAM_WRITABLE | G_PARAM_EXPLICIT_NOTIFY;
  object_class->get_property = lb_object_get_property;
  object_class->set_property = lb_object_set_property;
  object_class->finalize = lb_object_finalize;

  properties[PROP_NAME] = g_param_spec_string ("name", NULL, NULL, NULL, writable);
  properties[PROP_COLOR] = g_param_spec_uint ("color", NULL, NULL, 0, 0xffffff, 0, writable);
  properties[PROP_HIDDEN] = g_param_spec_boolean ("hidden", NULL, NULL, FALSE, writable);
  properties[PROP_LOCKED] = g_param_spec_boolean ("locked", NULL, NULL, FALSE, writable);
  properties[PROP_CLASS] = g_param_spec_string ("class", NULL, NULL, NULL, readable);
  properties[PROP_LABEL] = g_param_spec_uint ("label", NULL, NULL, 0, G_MAXUINT, 0, readable);
  properties[PROP_PIXELS] = g_param_spec_uint64 ("pixels", NULL, NULL, 0, G_MAXUINT64, 0, readable);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
lb_object_init (LbObject *self)
{
}
