#include "io/packer.h"

#include "io/conversions.h"

#define CHUNK_SIZE (256 << 10)

struct _LbPacker
{
  const LbSink *sink;
  GConverter *gzip;
  guint8 gathered[CHUNK_SIZE], packed[CHUNK_SIZE];
};

LbPacker *
lb_packer_new (const LbSink *sink, gboolean compresses)
{
  LbPacker *self = g_new (LbPacker, 1);
  self->sink = sink;
  self->gzip =
      compresses ? G_CONVERTER (g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1)) : NULL;
  return self;
}

void
lb_packer_free (LbPacker *self)
{
  g_clear_object (&self->gzip);
  g_free (self);
}

static gboolean
compress (LbPacker *self, const guint8 *data, gsize size, GConverterFlags flags, GError **error)
{
  gsize done = 0;
  for (GConverterResult result = G_CONVERTER_CONVERTED;
       flags & G_CONVERTER_INPUT_AT_END ? result != G_CONVERTER_FINISHED : done < size;)
    {
      gsize taken, made;
      result = g_converter_convert (self->gzip, data + done, size - done, self->packed, CHUNK_SIZE,
                                    flags, &taken, &made, error);
      if (result == G_CONVERTER_ERROR || !lb_sink_write (self->sink, self->packed, made, error))
        return FALSE;
      done += taken;
    }
  return TRUE;
}

gboolean
lb_packer_write (LbPacker *self, gconstpointer data, gsize size, GError **error)
{
  return self->gzip ? compress (self, data, size, G_CONVERTER_NO_FLAGS, error)
                    : lb_sink_write (self->sink, data, size, error);
}

gboolean
lb_packer_finish (LbPacker *self, gboolean channels_apart, GError **error)
{
  const LbImage *image = self->sink->image;
  gsize size = lb_sample_size (image->info.type),
        passes = channels_apart ? image->info.channels : 1;
  gsize count = lb_image_info_bytes (&image->info) / size / passes;
  for (gsize pass = 0; pass < passes; pass++)
    for (gsize first = 0; first < count; first += CHUNK_SIZE / size)
      {
        gsize run = MIN (CHUNK_SIZE / size, count - first);
        lb_copy_strided (self->gathered, size,
                         (const guint8 *) image->data + (first * passes + pass) * size,
                         passes * size, size, run);
        if (!lb_report (self->sink->job, pass * count + first, passes * count, error)
            || !lb_packer_write (self, self->gathered, run * size, error))
          return FALSE;
      }
  return self->gzip == NULL || compress (self, self->gathered, 0, G_CONVERTER_INPUT_AT_END, error);
}
