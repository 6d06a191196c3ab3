/* Reading JSON that anyone may have written: a member of the wrong kind counts as missing, and so
 * does any member of a NULL object. */
#pragma once

#include "core/common.h"

#include <json-glib/json-glib.h>

/* Fails unless the text is an object. */
JsonObject *lb_json_parse (GBytes *text, GError **error);

JsonObject *lb_json_get_object (JsonObject *object, const char *key);
JsonArray *lb_json_get_array (JsonObject *object, const char *key);
JsonObject *lb_json_object_at (JsonArray *array, guint index);
const char *lb_json_get_string (JsonObject *object, const char *key);
gboolean lb_json_is_true (JsonObject *object, const char *key);
/* @fallback where the member is missing or out of range. */
gint64 lb_json_get_integer (JsonObject *object, const char *key, gint64 min, gint64 max,
                            gint64 fallback);
/* Sets @values only where the member is a list of exactly @count finite numbers. */
gboolean lb_json_get_numbers (JsonObject *object, const char *key, double *values, guint count);
void lb_json_set_numbers (JsonObject *object, const char *key, const double *values, guint count);
