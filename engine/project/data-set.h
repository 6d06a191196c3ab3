/* The work on many images, as one table or one COCO file. Only one image is in memory at a time. */
#pragma once

#include "project/outputs.h"

typedef struct
{
  char *root;      /* images are named by their paths below it */
  GArray *members; /* private */

  LbSelection selection;
  /* May change each segmentation before it is written; may be NULL. */
  gboolean (*prepare) (gpointer data, LbSegmentation *segmentation, GError **error);
  gpointer data;

  /* What was written. */
  guint n_images, n_objects;
  guint64 n_pixels;
} LbDataSet;

/* Empty, until work is added. */
LbDataSet *lb_data_set_new (const char *root);
/* The projects in this order, named from the folder that holds them all. */
LbDataSet *lb_data_set_new_for_projects (const char *const *paths);
void lb_data_set_free (LbDataSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbDataSet, lb_data_set_free)

/* The work on @image_path: @segmentation, which nobody else may hold, or else the @project file.
 * Of several on one image and series, only the first is written. */
void lb_data_set_add (LbDataSet *self, const char *image_path, LbSegmentation *segmentation,
                      const char *project);
/* Adds the projects beside the root's images, and puts everything in the folder's order. Work that
 * was added before counts as newer than they are. A project that cannot be read is an error. */
gboolean lb_data_set_add_folder (LbDataSet *self, LbJob *job, GError **error);

/* Writes all of @paths, which end in .csv or .coco.json, or none. @job may be NULL. */
gboolean lb_data_set_write (LbDataSet *self, const char *const *paths, const LbConsent *consent,
                            LbJob *job, GError **error);
