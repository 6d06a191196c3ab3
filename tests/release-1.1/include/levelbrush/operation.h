#pragma once

#include <levelbrush/error.h>

G_BEGIN_DECLS

/**
 * LbOperation:
 *
 * A filter or a segmentation model. Its parameters are its GObject properties.
 */
typedef struct _LbOperation LbOperation;

#define LB_TYPE_OPERATION (lb_operation_get_type ())

LB_PUBLIC GType lb_operation_get_type (void);
LB_PUBLIC char **lb_operation_list (void);
LB_PUBLIC LbOperation *lb_operation_new (const char *name, GError **error);
LB_PUBLIC gboolean lb_operation_set (LbOperation *self, const char *parameter, const char *text,
                                     GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbOperation, g_object_unref)

G_END_DECLS
