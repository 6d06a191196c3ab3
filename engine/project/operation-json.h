/* An operation in a file: { "name": "gaussian", "settings": { "sigma": 2 } }. */
#pragma once

#include "ops/operation.h"

#include <json-glib/json-glib.h>

JsonObject *lb_operation_to_json (LbOperation *operation);
/* Settings that are left out keep their defaults; an unknown or invalid one is an error. */
LbOperation *lb_operation_from_json (JsonObject *entry, GError **error);
