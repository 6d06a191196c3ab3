#pragma once

#include <levelbrush/error.h>

G_BEGIN_DECLS

typedef enum
{
  LB_SAMPLE_UINT8,
  LB_SAMPLE_INT8,
  LB_SAMPLE_UINT16,
  LB_SAMPLE_INT16,
  LB_SAMPLE_UINT32,
  LB_SAMPLE_INT32,
  LB_SAMPLE_FLOAT32,
  LB_SAMPLE_FLOAT64,
} LbSampleType;

/**
 * LbImage:
 *
 * An immutable picture, volume or time series, safe to share between threads. Its samples are
 * packed in the order [frame][z][y][x][channel], in the machine's byte order.
 */
typedef struct _LbImage LbImage;

#define LB_TYPE_IMAGE (lb_image_get_type ())

LB_PUBLIC GType lb_image_get_type (void);
LB_PUBLIC LbImage *lb_image_new (int width, int height, int depth, int channels, LbSampleType type,
                                 GBytes *samples, GError **error);
LB_PUBLIC LbImage *lb_image_load (const char *path, GError **error);
LB_PUBLIC gboolean lb_image_save (LbImage *self, const char *path, GError **error);
LB_PUBLIC LbImage *lb_image_ref (LbImage *self);
LB_PUBLIC void lb_image_unref (LbImage *self);

LB_PUBLIC int lb_image_get_width (LbImage *self);
LB_PUBLIC int lb_image_get_height (LbImage *self);
LB_PUBLIC int lb_image_get_depth (LbImage *self);
LB_PUBLIC int lb_image_get_frames (LbImage *self);
LB_PUBLIC int lb_image_get_channels (LbImage *self);
LB_PUBLIC LbSampleType lb_image_get_sample_type (LbImage *self);
LB_PUBLIC GBytes *lb_image_get_samples (LbImage *self);
LB_PUBLIC void lb_image_get_spacing (LbImage *self, double *x, double *y, double *z);
LB_PUBLIC const char *lb_image_get_unit (LbImage *self);
LB_PUBLIC double *lb_image_get_affine (LbImage *self);
LB_PUBLIC double lb_image_get_frame_interval (LbImage *self);
LB_PUBLIC LbImage *lb_image_with_frames (LbImage *self, int frames, GError **error);
LB_PUBLIC LbImage *lb_image_with_spacing (LbImage *self, double x, double y, double z,
                                          const char *unit);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbImage, lb_image_unref)

G_END_DECLS
