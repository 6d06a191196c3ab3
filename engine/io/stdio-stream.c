#include "io/stdio-stream.h"

#include "io/file-errors.h"

#include <errno.h>

struct _LbStdioStream
{
  GOutputStream parent;
  FILE *file;
  char *path;
};

static void seekable_init (GSeekableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (LbStdioStream, lb_stdio_stream, G_TYPE_OUTPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_SEEKABLE, seekable_init))

static gboolean
fail (LbStdioStream *self, int code, GError **error)
{
  lb_fail_errno (error, code);
  return lb_blame_writing (error, self->path);
}

static gssize
write_bytes (GOutputStream *stream, const void *data, gsize size, GCancellable *cancellable,
             GError **error)
{
  LbStdioStream *self = LB_STDIO_STREAM (stream);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;
  if (fwrite (data, 1, size, self->file) == size)
    return (gssize) size;

  fail (self, errno, error);
  return -1;
}

static goffset
tell (GSeekable *seekable)
{
  return ftello (LB_STDIO_STREAM (seekable)->file);
}

static gboolean
can_seek (GSeekable *seekable)
{
  return tell (seekable) >= 0;
}

static gboolean
seek (GSeekable *seekable, goffset offset, GSeekType type, GCancellable *cancellable,
      GError **error)
{
  LbStdioStream *self = LB_STDIO_STREAM (seekable);
  int whence = type == G_SEEK_SET ? SEEK_SET : type == G_SEEK_CUR ? SEEK_CUR : SEEK_END;
  return fseeko (self->file, offset, whence) == 0 || fail (self, errno, error);
}

static gboolean
can_truncate (GSeekable *seekable)
{
  return FALSE;
}

static gboolean
refuse_truncate (GSeekable *seekable, goffset offset, GCancellable *cancellable, GError **error)
{
  return fail (LB_STDIO_STREAM (seekable), ENOTSUP, error);
}

static void
seekable_init (GSeekableIface *iface)
{
  iface->tell = tell;
  iface->can_seek = can_seek;
  iface->seek = seek;
  iface->can_truncate = can_truncate;
  iface->truncate_fn = refuse_truncate;
}

static void
lb_stdio_stream_finalize (GObject *object)
{
  g_free (LB_STDIO_STREAM (object)->path);
  G_OBJECT_CLASS (lb_stdio_stream_parent_class)->finalize (object);
}

static void
lb_stdio_stream_class_init (LbStdioStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = lb_stdio_stream_finalize;
  G_OUTPUT_STREAM_CLASS (klass)->write_fn = write_bytes;
}

static void
lb_stdio_stream_init (LbStdioStream *self)
{
}

GOutputStream *
lb_stdio_stream_new (FILE *file, const char *path)
{
  LbStdioStream *self = g_object_new (LB_TYPE_STDIO_STREAM, NULL);
  self->file = file;
  self->path = g_strdup (path);
  return G_OUTPUT_STREAM (self);
}
