#include "ops/operation.h"

G_DEFINE_ABSTRACT_TYPE (LbOperation, lb_operation, G_TYPE_OBJECT)

/* A property's id is the offset of its field, so one pair of accessors serves every operation. */
static void
set_parameter (GObject *object, guint offset, const GValue *value, GParamSpec *spec)
{
  LbOperation *self = LB_OPERATION (object);
  gpointer field = G_STRUCT_MEMBER_P (self, offset);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    *(double *) field = g_value_get_double (value);
  else if (G_IS_PARAM_SPEC_INT (spec))
    *(int *) field = g_value_get_int (value);
  else if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    *(gboolean *) field = g_value_get_boolean (value);
  else if (G_IS_PARAM_SPEC_ENUM (spec))
    *(int *) field = g_value_get_enum (value);
  else if (G_IS_PARAM_SPEC_STRING (spec))
    {
      g_free (*(char **) field);
      *(char **) field = g_value_dup_string (value);
    }
  else
    {
      if (*(gpointer *) field != NULL)
        g_boxed_free (spec->value_type, *(gpointer *) field);
      *(gpointer *) field = g_value_dup_boxed (value);
    }
  g_atomic_int_inc (&self->changes);
}

static void
get_parameter (GObject *object, guint offset, GValue *value, GParamSpec *spec)
{
  LbOperation *self = LB_OPERATION (object);
  gpointer field = G_STRUCT_MEMBER_P (self, offset);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    g_value_set_double (value, *(double *) field);
  else if (G_IS_PARAM_SPEC_INT (spec))
    g_value_set_int (value, *(int *) field);
  else if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    g_value_set_boolean (value, *(gboolean *) field);
  else if (G_IS_PARAM_SPEC_ENUM (spec))
    g_value_set_enum (value, *(int *) field);
  else if (G_IS_PARAM_SPEC_STRING (spec))
    g_value_set_string (value, *(char **) field);
  else
    g_value_set_boxed (value, *(gpointer *) field);
}

void
lb_operation_class_add (gpointer klass, gsize offset, GParamSpec *spec)
{
  G_OBJECT_CLASS (klass)->set_property = set_parameter;
  G_OBJECT_CLASS (klass)->get_property = get_parameter;
  g_object_class_install_property (klass, offset, spec);
}

static GParamSpec **
list_parameters (LbOperation *self)
{
  return g_object_class_list_properties (G_OBJECT_GET_CLASS (self), NULL);
}

static void
lb_operation_finalize (GObject *object)
{
  LbOperation *self = LB_OPERATION (object);
  g_autofree GParamSpec **specs = list_parameters (self);
  for (GParamSpec **spec = specs; *spec != NULL; spec++)
    if (G_IS_PARAM_SPEC_BOXED (*spec) || G_IS_PARAM_SPEC_STRING (*spec))
      set_parameter (object, (*spec)->param_id, &(GValue){ .g_type = (*spec)->value_type }, *spec);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (lb_operation_parent_class)->finalize (object);
}

static void
lb_operation_class_init (LbOperationClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_operation_finalize;
}

static void
lb_operation_init (LbOperation *self)
{
  g_mutex_init (&self->lock);
}

const char *
lb_operation_get_name (LbOperation *self)
{
  return LB_OPERATION_GET_CLASS (self)->name;
}

GParamSpec **
lb_operation_list_settings (LbOperation *self)
{
  GParamSpec **specs = list_parameters (self), **end = specs;
  for (GParamSpec **spec = specs; *spec != NULL; spec++)
    if (!G_IS_PARAM_SPEC_BOXED (*spec))
      *end++ = *spec;
  *end = NULL;
  return specs;
}

LbOperation *
lb_operation_copy (LbOperation *self)
{
  GObject *copy = g_object_new (G_OBJECT_TYPE (self), NULL);
  g_autofree GParamSpec **specs = list_parameters (self);
  for (GParamSpec **spec = specs; *spec != NULL; spec++)
    {
      g_auto (GValue) value = G_VALUE_INIT;
      g_object_get_property (G_OBJECT (self), (*spec)->name, &value);
      g_object_set_property (copy, (*spec)->name, &value);
    }
  return LB_OPERATION (copy);
}

static gboolean
parse_number (GParamSpec *spec, const char *text, double *number, GError **error)
{
  gboolean is_whole = G_IS_PARAM_SPEC_INT (spec);
  double low = is_whole ? G_PARAM_SPEC_INT (spec)->minimum : G_PARAM_SPEC_DOUBLE (spec)->minimum;
  double high = is_whole ? G_PARAM_SPEC_INT (spec)->maximum : G_PARAM_SPEC_DOUBLE (spec)->maximum;
  char *end;
  *number = g_ascii_strtod (text, &end);
  if (end != text && *end == '\0' && *number >= low && *number <= high
      && (!is_whole || *number == floor (*number)))
    return TRUE;

  char from[G_ASCII_DTOSTR_BUF_SIZE], to[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd (from, sizeof from, "%.10g", low);
  g_ascii_formatd (to, sizeof to, "%.10g", high);
  return lb_fail (error, LB_ERROR_INVALID,
                  is_whole ? _ ("%s must be a whole number from %s to %s, not “%s”")
                           : _ ("%s must be a number from %s to %s, not “%s”"),
                  spec->name, from, to, text);
}

char *
lb_setting_list_choices (GParamSpec *spec)
{
  GString *choices = g_string_new (NULL);
  for (GEnumValue *choice = G_PARAM_SPEC_ENUM (spec)->enum_class->values; choice->value_nick;
       choice++)
    g_string_append_printf (choices, choices->len > 0 ? "|%s" : "%s", choice->value_nick);
  return g_string_free (choices, FALSE);
}

static gboolean
parse_choice (GParamSpec *spec, const char *text, double *number, GError **error)
{
  GEnumValue *choice = g_enum_get_value_by_nick (G_PARAM_SPEC_ENUM (spec)->enum_class, text);
  if (choice != NULL)
    {
      *number = choice->value;
      return TRUE;
    }

  g_autofree char *choices = lb_setting_list_choices (spec);
  return lb_fail (error, LB_ERROR_INVALID, _ ("%s must be one of %s, not “%s”"), spec->name,
                  choices, text);
}

static gboolean
parse_switch (GParamSpec *spec, const char *text, double *number, GError **error)
{
  *number = g_ascii_strcasecmp (text, "true") == 0;
  return *number != 0 || g_ascii_strcasecmp (text, "false") == 0
         || lb_fail (error, LB_ERROR_INVALID, _ ("%s must be true or false, not “%s”"), spec->name,
                     text);
}

/**
 * lb_operation_set:
 * @self: an operation
 * @parameter: the name of a number, a switch, a choice or a text
 * @text: its value, with a decimal point whatever the locale; "true" or "false" for a switch
 * @error: where to put a failure
 *
 * Sets a parameter from a user's input, which g_object_set() would not check.
 *
 * Returns: whether the name and the value were valid
 */
gboolean
lb_operation_set (LbOperation *self, const char *parameter, const char *text, GError **error)
{
  g_return_val_if_fail (parameter != NULL && text != NULL, FALSE);

  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (self), parameter);
  if (spec == NULL || G_IS_PARAM_SPEC_BOXED (spec))
    return lb_fail (error, LB_ERROR_INVALID, _ ("%s has no setting “%s”"),
                    lb_operation_get_name (self), parameter);

  if (G_IS_PARAM_SPEC_STRING (spec))
    {
      LbOperationClass *klass = LB_OPERATION_GET_CLASS (self);
      if (*text != '\0' && klass->check_text && !klass->check_text (spec->name, text, error))
        return FALSE;
      g_object_set (self, spec->name, *text != '\0' ? text : NULL, NULL);
      return TRUE;
    }

  double number = 0;
  if (!(G_IS_PARAM_SPEC_BOOLEAN (spec) ? parse_switch
        : G_IS_PARAM_SPEC_ENUM (spec)  ? parse_choice
                                       : parse_number) (spec, text, &number, error))
    return FALSE;

  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    g_object_set (self, spec->name, number, NULL);
  else
    g_object_set (self, spec->name, (int) number, NULL);
  return TRUE;
}
