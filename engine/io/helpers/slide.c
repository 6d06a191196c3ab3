/* Serves the tiles of one slide through OpenSlide; io/formats/openslide.h has the protocol. */
#include "io/formats/openslide.h"
#include "io/helpers/protocol.h"

#include <openslide.h>
#include <sys/resource.h>

#define TILE_PIXELS (LB_OPENSLIDE_TILE * LB_OPENSLIDE_TILE)

typedef struct
{
  openslide_t *slide;
  FILE *replies;
  LbHelperReply reply;
  double left, top;
  guint32 background;
} Server;

static double
get_number (const Server *self, const char *key, double otherwise)
{
  const char *text = openslide_get_property_value (self->slide, key);
  return text ? g_ascii_strtod (text, NULL) : otherwise;
}

static gboolean
send_reply (Server *self, gconstpointer data, gsize size)
{
  const char *failure = self->slide ? openslide_get_error (self->slide) : NULL;
  if (failure != NULL)
    {
      self->reply.status = LB_HELPER_DAMAGED;
      g_strlcpy (self->reply.detail, failure, sizeof self->reply.detail);
    }
  return fwrite (&self->reply, sizeof self->reply, 1, self->replies) == 1
         && self->reply.status == LB_HELPER_OK && fwrite (data, size, 1, self->replies) == 1
         && fflush (self->replies) == 0;
}

/* Where a scanner notes what part of the glass it scanned, that part is the image, as in QuPath. */
static LbPyramid
describe (Server *self)
{
  gint64 full[2];
  openslide_get_level0_dimensions (self->slide, &full[0], &full[1]);
  double width = get_number (self, OPENSLIDE_PROPERTY_NAME_BOUNDS_WIDTH, (double) full[0]);
  double height = get_number (self, OPENSLIDE_PROPERTY_NAME_BOUNDS_HEIGHT, (double) full[1]);
  self->left = get_number (self, OPENSLIDE_PROPERTY_NAME_BOUNDS_X, 0);
  self->top = get_number (self, OPENSLIDE_PROPERTY_NAME_BOUNDS_Y, 0);

  LbExtent extent = { (int) CLAMP (width, 0, G_MAXINT), (int) CLAMP (height, 0, G_MAXINT), 1 };
  LbPyramid pyramid = { lb_image_info (extent, 3, LB_SAMPLE_UINT8),
                        MIN (openslide_get_level_count (self->slide), LB_MAX_SLIDE_LEVELS) };
  for (int i = 0; i < pyramid.n_levels; i++)
    {
      double scale = fmax (openslide_get_level_downsample (self->slide, i), 1);
      pyramid.levels[i] = (LbSlideLevel){ MAX ((int) round (extent.width / scale), 1),
                                          MAX ((int) round (extent.height / scale), 1),
                                          LB_OPENSLIDE_TILE, LB_OPENSLIDE_TILE };
    }

  LbGeometry *geometry = &self->reply.info.geometry;
  double across = get_number (self, OPENSLIDE_PROPERTY_NAME_MPP_X, 0);
  if (lb_geometry_set_spacing (geometry, 0, across))
    {
      lb_geometry_set_spacing (geometry, 1,
                               get_number (self, OPENSLIDE_PROPERTY_NAME_MPP_Y, across));
      g_strlcpy (geometry->unit, "um", sizeof geometry->unit);
    }
  const char *color =
      openslide_get_property_value (self->slide, OPENSLIDE_PROPERTY_NAME_BACKGROUND_COLOR);
  self->background = color ? (guint32) g_ascii_strtoull (color, NULL, 16) : 0xffffff;
  return pyramid;
}

/* What was not scanned is transparent, and the rest is premultiplied. */
static gboolean
serve (Server *self, LbTileRequest request)
{
  static guint32 argb[TILE_PIXELS];
  static guint8 rgb[TILE_PIXELS][3];
  double side = LB_OPENSLIDE_TILE * openslide_get_level_downsample (self->slide, request.level);
  openslide_read_region (self->slide, argb, llround (self->left + request.column * side),
                         llround (self->top + request.row * side), request.level, LB_OPENSLIDE_TILE,
                         LB_OPENSLIDE_TILE);
  for (int i = 0; i < TILE_PIXELS; i++)
    for (int c = 0, shift = 16; c < 3; c++, shift -= 8)
      rgb[i][c] = (argb[i] >> shift & 255)
                  + (self->background >> shift & 255) * (255 - (argb[i] >> 24)) / 255;
  return send_reply (self, rgb, sizeof rgb);
}

int
main (int argc, char **argv)
{
  FILE *replies = argc == 3 ? fdopen (LB_HELPER_REPLY_FD, "wb") : NULL;
  if (replies == NULL || !g_str_equal (argv[1], LB_VERSION))
    {
      g_printerr ("This program reads images for Levelbrush " LB_VERSION ", which starts it.\n");
      return 2;
    }

  /* A library that aborts on a bad file must not leave a patient's data in a core dump. */
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });

  static Server self;
  LbExtent tile = { LB_OPENSLIDE_TILE, LB_OPENSLIDE_TILE, 1 };
  self = (Server){ openslide_open (argv[2]),
                   replies,
                   { .info = lb_image_info (tile, 3, LB_SAMPLE_UINT8) } };
  LbPyramid pyramid = { 0 };
  if (self.slide == NULL)
    {
      self.reply.status = LB_HELPER_UNSUPPORTED;
      g_strlcpy (self.reply.detail, "OpenSlide does not know it, or its other files are missing",
                 sizeof self.reply.detail);
    }
  else if (openslide_get_error (self.slide) == NULL)
    pyramid = describe (&self);

  gboolean is_serving = send_reply (&self, &pyramid, sizeof pyramid);
  for (LbTileRequest request; is_serving && fread (&request, sizeof request, 1, stdin) == 1;)
    is_serving = serve (&self, request);
  return !is_serving;
}
