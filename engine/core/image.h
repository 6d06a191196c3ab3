/* The inside of LbImage, and the ways of making one from another. */
#pragma once

#include "core/geometry.h"
#include "core/memory.h"

#include <levelbrush/image.h>

/* How the file wants to be shown. Never changes a value. */
typedef struct
{
  gboolean is_color; /* the three channels are red, green and blue */
  gboolean inverted; /* low values are white */
  gboolean has_window;
  double window_low, window_high;
  gboolean is_ct;          /* the values are Hounsfield units */
  gboolean is_indexed;     /* the values are a palette's indices */
  gboolean channels_apart; /* each channel has a page of its own, as in ImageJ's files */
  gboolean is_lossy;       /* the file's compression changed the values */
  gboolean hides_time;     /* other programs take its time points for slices */
} LbDisplayHints;

typedef struct
{
  LbExtent extent;
  int n_time_points, channels;
  LbSampleType type;
  LbGeometry geometry;
  LbDisplayHints display;
} LbImageInfo;

struct _LbImage
{
  LbImageInfo info;
  gconstpointer data;
  GBytes *bytes;
};

gsize lb_sample_size (LbSampleType type);
const char *lb_sample_name (LbSampleType type); /* "uint8", "float32"... as NumPy has them */

static inline gboolean
lb_sample_is_float (LbSampleType type)
{
  return type == LB_SAMPLE_FLOAT32 || type == LB_SAMPLE_FLOAT64;
}

/* Converts @count samples, taking every @stride-th from @samples. */
void lb_samples_to_double (LbSampleType type, gconstpointer samples, gsize stride, gsize count,
                           double *out);

/* One time point, with no geometry; three channels count as colour. */
LbImageInfo lb_image_info (LbExtent extent, int channels, LbSampleType type);
/* The size, time points and geometry of @model, with other samples. */
LbImageInfo lb_image_info_like (const LbImage *model, int channels, LbSampleType type);
/* Refuses sizes that are not positive or exceed the limits. */
gboolean lb_image_info_check (const LbImageInfo *info, GError **error);
gsize lb_image_info_bytes (const LbImageInfo *info);

/* Whether it has that channel and time point, counted from 0. The error names @path, unless NULL.
 */
gboolean lb_image_info_check_choice (const LbImageInfo *info, int channel, int time_point,
                                     const char *path, GError **error);

/* In pixels and in time points. */
gboolean lb_image_info_same_size (const LbImageInfo *a, const LbImageInfo *b);

/* A zeroed image. Fill @samples before anyone else sees it. */
LbImage *lb_image_alloc (const LbImageInfo *info, gpointer *samples, GError **error);
/* Shares @bytes, which holds exactly the samples that @info describes. */
LbImage *lb_image_wrap (const LbImageInfo *info, GBytes *bytes);

/* These count from 0. Selecting a time point copies nothing. */
LbImage *lb_image_select_time_point (LbImage *self, int time_point);
LbImage *lb_image_select_channel (LbImage *self, int channel, GError **error);
/* A stack's slices taken as time points. */
LbImage *lb_image_slices_as_time_points (LbImage *self);

/* One sample of the first time point. */
double lb_image_value (const LbImage *self, int x, int y, int z, int channel);
