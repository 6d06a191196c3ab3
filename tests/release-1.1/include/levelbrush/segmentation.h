#pragma once

#include <levelbrush/job.h>
#include <levelbrush/table.h>

G_BEGIN_DECLS

/**
 * LbSegmentation:
 *
 * An image and what is marked on it: strokes, labels, and the objects' names. It is what the
 * window, the commands and a project hold. One thread at a time may change it; a copy is cheap, and
 * independent.
 *
 * A call that fails leaves it as it was. Each @job takes the warnings and can cancel.
 */
typedef struct _LbSegmentation LbSegmentation;

/**
 * LbMapRole:
 * @LB_ROLE_SEEDS: strokes, which the next solve answers
 * @LB_ROLE_INIT: a first contour, which the next solve moves
 * @LB_ROLE_LABELS: objects, which stay as they are except near strokes that disagree with them
 */
typedef enum
{
  LB_ROLE_SEEDS,
  LB_ROLE_INIT,
  LB_ROLE_LABELS,
} LbMapRole;

/**
 * LbImportFlags:
 * @LB_IMPORT_PLAIN: a number means the object that has it already; a mask of 0 and 255 is object 1
 * @LB_IMPORT_REPLACE: first take away what the time points have, but for locked objects
 * @LB_IMPORT_RENUMBER: number the new objects after those that exist
 * @LB_IMPORT_AS_SAVED: for finished labels: 255 stays 255, a stack becomes a film if they are one,
 * and their pixel size stands in where the image has none
 */
typedef enum /*< flags >*/
{
  LB_IMPORT_PLAIN = 0,
  LB_IMPORT_REPLACE = 1 << 0,
  LB_IMPORT_RENUMBER = 1 << 1,
  LB_IMPORT_AS_SAVED = 1 << 2,
} LbImportFlags;

#define LB_TYPE_SEGMENTATION (lb_segmentation_get_type ())

LB_PUBLIC GType lb_segmentation_get_type (void);
LB_PUBLIC LbSegmentation *lb_segmentation_new (LbImage *image);
LB_PUBLIC LbSegmentation *lb_segmentation_new_from_labels (LbImage *labels, LbJob *job,
                                                           GError **error);
LB_PUBLIC LbSegmentation *lb_segmentation_open (const char *path, int series, LbJob *job,
                                                GError **error);
LB_PUBLIC LbSegmentation *lb_segmentation_open_region (const char *path, int series, int x, int y,
                                                       int width, int height, int level, LbJob *job,
                                                       GError **error);
LB_PUBLIC LbSegmentation *lb_segmentation_open_labels (const char *path, LbJob *job,
                                                       GError **error);
LB_PUBLIC LbSegmentation *lb_segmentation_copy (const LbSegmentation *self);
LB_PUBLIC LbSegmentation *lb_segmentation_copy_blank (const LbSegmentation *self);
LB_PUBLIC LbSegmentation *lb_segmentation_ref (LbSegmentation *self);
LB_PUBLIC void lb_segmentation_unref (LbSegmentation *self);

LB_PUBLIC LbImage *lb_segmentation_get_image (const LbSegmentation *self);
LB_PUBLIC int lb_segmentation_get_region (const LbSegmentation *self, int *x, int *y, int *width,
                                          int *height);
LB_PUBLIC void lb_segmentation_set_model (LbSegmentation *self, LbOperation *model);
LB_PUBLIC gboolean lb_segmentation_set_channel (LbSegmentation *self, int channel, GError **error);
LB_PUBLIC gboolean lb_segmentation_set_frame (LbSegmentation *self, int frame, GError **error);
LB_PUBLIC void lb_segmentation_set_film (LbSegmentation *self, gboolean is_film);
LB_PUBLIC void lb_segmentation_set_spacing (LbSegmentation *self, double x, double y, double z,
                                            const char *unit, LbJob *job);

LB_PUBLIC gboolean lb_segmentation_import (LbSegmentation *self, LbImage *map, LbMapRole role,
                                           LbImportFlags flags, LbJob *job, GError **error);
LB_PUBLIC gboolean lb_segmentation_import_file (LbSegmentation *self, const char *path,
                                                LbMapRole role, LbImportFlags flags, LbJob *job,
                                                GError **error);
LB_PUBLIC gboolean lb_segmentation_solve (LbSegmentation *self, LbJob *job, GError **error);
LB_PUBLIC gboolean lb_segmentation_track (LbSegmentation *self, LbJob *job, GError **error);
LB_PUBLIC gboolean lb_segmentation_find (LbSegmentation *self, double likeness, LbJob *job,
                                         GError **error);
LB_PUBLIC gboolean lb_segmentation_find_tracks (LbSegmentation *self, double likeness, LbJob *job,
                                                GError **error);

LB_PUBLIC LbImage *lb_segmentation_get_labels (const LbSegmentation *self, GError **error);
LB_PUBLIC LbTable *lb_segmentation_measure (const LbSegmentation *self, LbJob *job, GError **error);
LB_PUBLIC LbTable *lb_segmentation_outline (const LbSegmentation *self, LbJob *job, GError **error);
LB_PUBLIC gboolean lb_segmentation_save (const LbSegmentation *self, const char *path, LbJob *job,
                                         GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbSegmentation, lb_segmentation_unref)

G_END_DECLS
