/* A flat image that stays in its file, as a pyramid of levels in tiles. Only the tiles that are
 * asked for are decoded, and the latest are kept within a budget. Any thread may read one, but
 * reading waits for the disk, so the main thread must not. */
#pragma once

#include "core/image-region.h"

#include <gio/gio.h>

#define LB_MAX_SLIDE_LEVELS 24
/* Up to this size an image is read whole, and up to 16 times as much if it has no pyramid, since
 * even an overview then takes every tile. */
#define LB_LARGE_PIXELS ((gsize) 1 << 26)
#define LB_SLIDE_CACHE_BYTES ((gsize) 128 << 20)

typedef struct
{
  int width, height;
  int tile_width, tile_height;
} LbSlideLevel;

/* A format's part. A handle serves one thread at a time, and a slide opens as many as it needs.
 * Errors give the cause alone. */
typedef struct
{
  gpointer (*open) (gconstpointer file, GError **error);
  void (*close) (gpointer handle);
  /* Fills a whole tile, which is zeroed, with the samples of all channels. */
  gboolean (*read_tile) (gpointer handle, int level, int column, int row, guint8 *to,
                         GError **error);
  GDestroyNotify free_file;
} LbSlideReader;

typedef struct
{
  const LbSlideReader *reader;
  gpointer file;
  gpointer handle; /* one that is open already, or NULL */
} LbSlideAccess;

typedef struct
{
  LbImageInfo info; /* it may have more pixels than any image in memory */
  int n_levels;
  LbSlideLevel levels[LB_MAX_SLIDE_LEVELS]; /* from the full size down */
} LbPyramid;

typedef struct _LbSlide LbSlide;

/* Takes what @access points to. Errors name @path, unless it is NULL. */
LbSlide *lb_slide_new (const LbPyramid *pyramid, const char *path, LbSlideAccess access);
LbSlide *lb_slide_ref (LbSlide *self);
void lb_slide_unref (LbSlide *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbSlide, lb_slide_unref)

const LbPyramid *lb_slide_get_pyramid (const LbSlide *self);
/* The tile's samples, row by row at its full width. */
GBytes *lb_slide_get_tile (LbSlide *self, int level, int column, int row, GError **error);

/* Whether it is too large to be worked on as a whole. */
gboolean lb_pyramid_is_large (const LbPyramid *self);
/* The scale of a @level of the file, as a whole number. Beyond the last, each level halves. */
int lb_pyramid_get_scale (const LbPyramid *self, int level);
/* @region at that level. Its corner moves up and left to that of one of the level's pixels. */
LbPortion lb_pyramid_place (const LbPyramid *self, LbBox region, int level);

/* @portion lies in the slide. Its pixels are those of the file's level of that scale, or else means
 * of the next finer level's. @cancellable may be NULL. */
LbImage *lb_slide_read (LbSlide *self, LbPortion portion, GCancellable *cancellable,
                        GError **error);
