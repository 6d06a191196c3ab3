/* An operation is declared once: a name, a table of parameters and a run function. Flags, help,
 * panels, recipes and bindings are all made from that. */
#pragma once

#include "core/image.h"

#include <levelbrush/job.h>

struct _LbOperation
{
  GObject parent_instance;
  GMutex lock;   /* the window changes parameters while a job reads them */
  guint changes; /* counts those changes */
};

typedef struct
{
  GObjectClass parent_class;
  const char *name;
  const char *summary; /* marked with N_() */
  /* Set for a filter, which turns an image into another of its size. It then has a command, and
   * a row of this title in the window. Marked with N_(). */
  const char *filter_title;
  gboolean makes_map; /* the result's values are on a scale of their own, not the input's */
  /* Optional: refuses a malformed text for the string setting @name, before any image is read. */
  gboolean (*check_text) (const char *name, const char *text, GError **error);
  /* Takes one time point. After a device error it is called again, on the CPU. */
  LbImage *(*run) (LbOperation *self, LbJob *job, LbImage *input, GError **error);
} LbOperationClass;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbOperationClass, g_type_class_unref)

#define LB_OPERATION(object) G_TYPE_CHECK_INSTANCE_CAST (object, LB_TYPE_OPERATION, LbOperation)
#define LB_OPERATION_CLASS(klass)                                                                  \
  G_TYPE_CHECK_CLASS_CAST (klass, LB_TYPE_OPERATION, LbOperationClass)
#define LB_OPERATION_GET_CLASS(object)                                                             \
  G_TYPE_INSTANCE_GET_CLASS (object, LB_TYPE_OPERATION, LbOperationClass)

#define LB_PARAM_FLAGS (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | G_PARAM_STATIC_STRINGS)

/* A setting that the window chooses by itself, so that it has no row there. */
#define LB_PARAM_SET_BY_CALLER (1 << G_PARAM_USER_SHIFT)

/* Declares a parameter that lives in the instance at @offset: a double, an int, a gboolean, an
 * enum, a string (NULL when empty) or a boxed pointer, as @spec says. Mark the nick (its label) and
 * blurb (its help) with N_(). An enum's nicks are typed and stored; its names, marked too, are
 * shown. */
void lb_operation_class_add (gpointer klass, gsize offset, GParamSpec *spec);

/* A new instance of each filter. */
GPtrArray *lb_operation_new_filters (void);

const char *lb_operation_get_name (LbOperation *self);
/* The parameters without the boxed inputs, in the order declared. Ends with NULL; free the
 * array alone. */
GParamSpec **lb_operation_list_settings (LbOperation *self);
/* Another instance with the same parameters, safe to read while this one changes. */
LbOperation *lb_operation_copy (LbOperation *self);
/* The words that an enum setting takes, as "auto|on|off". */
char *lb_setting_list_choices (GParamSpec *spec);
