#include "io/packer.h"

#include "io/conversions.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#define CHUNK_SIZE (256 << 10)

struct _LbPacker
{
  const LbSink *sink;
  gzFile file; /* NULL if it could not be opened */
  guint8 gathered[CHUNK_SIZE];
};

LbPacker *
lb_packer_new (const LbSink *sink, gboolean compresses)
{
  int fd = fcntl (fileno (sink->file), F_DUPFD_CLOEXEC, 0);
  LbPacker *self = g_new (LbPacker, 1);
  self->sink = sink;
  self->file = gzdopen (fd, compresses ? "w1" : "wT");
  if (self->file == NULL && fd >= 0)
    close (fd);
  return self;
}

void
lb_packer_free (LbPacker *self)
{
  gzclose (self->file);
  g_free (self);
}

gboolean
lb_packer_write (LbPacker *self, gconstpointer data, gsize size, GError **error)
{
  /* A header may still wait in the sink's buffer. */
  return (fflush (self->sink->file) == 0 && gzfwrite (data, 1, size, self->file) == size)
         || lb_fail_errno (error, errno);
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
  return gzclose (g_steal_pointer (&self->file)) == Z_OK || lb_fail_errno (error, errno);
}
