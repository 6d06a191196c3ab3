/* Writing JSON. */
#pragma once

#include <json-glib/json-glib.h>

/* Use this in place of json_to_string(), which in JSON-GLib 1.6 writes 1e-8 as "1e-08.0". */
char *lb_json_to_text (JsonNode *node, gboolean pretty);
