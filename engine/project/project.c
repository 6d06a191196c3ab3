#include "core/statistics.h"
#include "project/project-format.h"

#include <stdio.h>

const char *const lb_project_map_keys[LB_N_MAPS] = {
  [LB_MAP_STROKES] = "strokes",         [LB_MAP_START] = "start",
  [LB_MAP_LABELS] = "labels",           [LB_MAP_SOLVED_STROKES] = "answered",
  [LB_MAP_BASE_LABELS] = "base_labels", [LB_MAP_BASE_SOLVED_STROKES] = "base_answered",
  [LB_MAP_BASE_START] = "base_start",
};

const char *const lb_project_pending_names[] = { "nothing", "correction", "rerun" };

LbProject *
lb_project_new (LbImage *image, const char *image_path, LbSegmentation *segmentation)
{
  LbProject *self = g_new0 (LbProject, 1);
  self->image = lb_image_ref (image);
  self->image_path = image_path ? g_canonicalize_filename (image_path, NULL) : NULL;
  self->info = image->info;
  self->segmentation = segmentation
                           ? lb_segmentation_ref (segmentation)
                           : lb_segmentation_new (image->info.extent, image->info.n_time_points);
  self->channel = LB_ALL_CHANNELS;
  return self;
}

LbProject *
lb_project_copy (const LbProject *self)
{
  LbProject *copy = g_memdup2 (self, sizeof *self);
  copy->image = self->image ? lb_image_ref (self->image) : NULL;
  copy->image_path = g_strdup (self->image_path);
  copy->series = g_strdup (self->series);
  copy->segmentation = lb_segmentation_ref (self->segmentation);
  copy->model = self->model ? lb_operation_copy (self->model) : NULL;
  copy->original_path = g_strdup (self->original_path);
  return copy;
}

void
lb_project_free (LbProject *self)
{
  g_clear_pointer (&self->image, lb_image_unref);
  g_clear_pointer (&self->segmentation, lb_segmentation_unref);
  g_clear_object (&self->model);
  g_free (self->image_path);
  g_free (self->series);
  g_free (self->original_path);
  g_free (self);
}

gboolean
lb_is_project_ending (const char *path)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);
  return g_str_has_suffix (lower, LB_PROJECT_ENDING);
}

gboolean
lb_looks_like_project (const char *path)
{
  /* A zip file begins with a header of 30 bytes and the name of its first entry. */
  char head[30 + sizeof LB_PROJECT_INDEX - 1] = "";
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "rbe") : NULL;
  gboolean matches = file != NULL && fread (head, sizeof head, 1, file) == 1
                     && memcmp (head, "PK\3\4", 4) == 0
                     && memcmp (head + 30, LB_PROJECT_INDEX, sizeof head - 30) == 0;
  if (file != NULL)
    (void) fclose (file);
  return matches || lb_is_project_ending (path);
}

gboolean
lb_project_damaged (GError **error, const char *key)
{
  return lb_fail (error, LB_ERROR_FORMAT, _ ("Its entry “%s” is missing or damaged"), key);
}
