/* What the project's reader and writer agree on. */
#pragma once

#include "project/project.h"

#include <json-glib/json-glib.h>

#define LB_PROJECT_FORMAT "levelbrush-project"
#define LB_PROJECT_INDEX "project.json"
#define LB_PROJECT_MAX_INDEX_BYTES (256 << 20)

/* The key of each map in a time point; NULL for those that are not stored. */
extern const char *const lb_project_map_keys[LB_N_MAPS];
extern const char *const lb_project_pending_names[LB_PENDING_RERUN + 1];
extern const char *const lb_project_doubt_names[LB_N_DOUBT_KINDS];

static inline gboolean
lb_map_holds_strokes (LbMap map)
{
  return map == LB_MAP_STROKES || map == LB_MAP_SOLVED_STROKES || map == LB_MAP_BASE_SOLVED_STROKES;
}

/* "sha256:" and the digest of the samples, so that it serves for a folder of slices too. */
char *lb_image_checksum (const LbImage *image);

/* A path as a member, escaped as in a URI because a file's name need not be UTF-8. */
void lb_project_set_path (JsonObject *object, const char *key, const char *path);
char *lb_project_get_path (JsonObject *object, const char *key);

/* Sets both from the members "spacing" and "unit", or neither. */
void lb_project_read_spacing (JsonObject *object, double spacing[3], char unit[16]);
/* Says that the member @key is wrong, and returns FALSE. */
gboolean lb_project_damaged (GError **error, const char *key);
