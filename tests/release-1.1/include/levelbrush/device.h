#pragma once

#include <levelbrush/error.h>

G_BEGIN_DECLS

#define LB_TYPE_DEVICE (lb_device_get_type ())
LB_PUBLIC
G_DECLARE_FINAL_TYPE (LbDevice, lb_device, LB, DEVICE, GObject)

LB_PUBLIC GPtrArray *lb_device_list (void);
LB_PUBLIC LbDevice *lb_device_find (const char *id, GError **error);
LB_PUBLIC const char *lb_device_get_id (LbDevice *self);
LB_PUBLIC const char *lb_device_get_name (LbDevice *self);
LB_PUBLIC guint64 lb_device_get_memory (LbDevice *self);

G_END_DECLS
