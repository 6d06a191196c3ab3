#include "network/safetensors.h"

#include "core/file-errors.h"
#include "core/json.h"
#include "core/memory.h"

/* The largest SAM 2.1 has a header of 110 kB. */
#define MAX_HEADER_BYTES (1 << 20)
/* What JSON-GLib may take for each byte that it parses. */
#define PARSER_GROWTH 64
#define FLOAT_EXPONENT 0x7f800000

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

struct _LbSafetensors
{
  GInputStream *stream;
  JsonObject *header;
  goffset data_start, file_size;
};

static gboolean
read_at (LbSafetensors *self, goffset offset, gpointer bytes, gsize size, GError **error)
{
  gsize got;
  return g_seekable_seek (G_SEEKABLE (self->stream), offset, G_SEEK_SET, NULL, error)
         && g_input_stream_read_all (self->stream, bytes, size, &got, NULL, error)
         && (got == size || lb_fail_truncated (error));
}

static gboolean
read_header (LbSafetensors *self, GError **error)
{
  struct
  {
    guint64 length;
    char brace;
  } start = { 0 };
  if (!g_seekable_seek (G_SEEKABLE (self->stream), 0, G_SEEK_END, NULL, error))
    return FALSE;
  self->file_size = g_seekable_tell (G_SEEKABLE (self->stream));
  if (self->file_size > (goffset) sizeof start.length
      && !read_at (self, 0, &start, sizeof start.length + 1, error))
    return FALSE;
  if (start.brace != '{' || start.length == 0 || start.length > G_MAXINT)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("It is not a safetensors file"));
  if (start.length > MAX_HEADER_BYTES)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("It lists far more tensors than SAM 2.1 has"));
  if (!lb_memory_check ((double) start.length * PARSER_GROWTH, error))
    return FALSE;

  g_autofree char *text = g_malloc (start.length);
  if (!read_at (self, sizeof start.length, text, start.length, error))
    return FALSE;
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, start.length);
  self->data_start = (goffset) (sizeof start.length + start.length);
  self->header = lb_json_parse (bytes, NULL);
  return self->header != NULL || lb_fail_damaged (error, "safetensors", NULL);
}

LbSafetensors *
lb_safetensors_open (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);
  g_autoptr (LbSafetensors) self = g_new0 (LbSafetensors, 1);
  self->stream = (GInputStream *) g_file_read (file, NULL, error);
  return self->stream != NULL && read_header (self, error) ? g_steal_pointer (&self) : NULL;
}

void
lb_safetensors_free (LbSafetensors *self)
{
  g_clear_object (&self->stream);
  g_clear_pointer (&self->header, json_object_unref);
  g_free (self);
}

static gboolean
has_shape (JsonObject *entry, LbTensorShape shape)
{
  JsonArray *list = lb_json_get_array (entry, "shape");
  guint rank = list ? json_array_get_length (list) : G_MAXUINT, next = 0;
  double axes[LB_MAX_TENSOR_AXES];
  if (rank > LB_MAX_TENSOR_AXES || !lb_json_get_numbers (entry, "shape", axes, rank))
    return FALSE;

  for (int i = 0; i <= LB_MAX_TENSOR_AXES; i++)
    {
      while (next < rank && axes[next] == 1)
        next++;
      if (i < LB_MAX_TENSOR_AXES && shape.axes[i] > 1
          && (next == rank || axes[next++] != shape.axes[i]))
        return FALSE;
    }
  return next == rank;
}

static guint32
widen_half (guint16 half)
{
  /* The product moves the exponent to a float's bias, and is right for denormals too. */
  union
  {
    guint32 bits;
    float value;
  } size = { (half & 0x7fffu) << 13 };
  size.value *= 0x1p112f;
  return (half & 0x7c00) == 0x7c00 ? FLOAT_EXPONENT : size.bits | (half & 0x8000u) << 16;
}

/* Turns the 16-bit values at the start of @words into floats. */
static void
widen (guint32 *words, gsize count, gboolean is_bfloat)
{
  for (gsize i = count; i-- > 0;)
    {
      guint16 half;
      memcpy (&half, (char *) words + i * sizeof half, sizeof half);
      words[i] = is_bfloat ? (guint32) half << 16 : widen_half (half);
    }
}

static gboolean
are_finite (const guint32 *words, gsize count)
{
  for (gsize i = 0; i < count; i++)
    if ((words[i] & FLOAT_EXPONENT) == FLOAT_EXPONENT)
      return FALSE;
  return TRUE;
}

static gboolean
check_entry (JsonObject *entry, const char *name, LbTensorShape shape, GError **error)
{
  static const char *const types[] = { "F32", "F16", "BF16", NULL };
  const char *type = lb_json_get_string (entry, "dtype");
  if (entry == NULL)
    return lb_fail (error, LB_ERROR_FORMAT,
                    _ ("It lacks the tensor “%s”, so it is not SAM 2.1 as transformers saves it"),
                    name);
  if (type == NULL || !g_strv_contains (types, type))
    return lb_fail (error, LB_ERROR_FORMAT, _ ("The tensor “%s” is not of 16-bit or 32-bit floats"),
                    name);
  return has_shape (entry, shape)
         || lb_fail (error, LB_ERROR_FORMAT,
                     _ ("The tensor “%s” does not have the shape that config.json gives it"), name);
}

float *
lb_safetensors_read (LbSafetensors *self, const char *name, LbTensorShape shape, GError **error)
{
  JsonObject *entry = lb_json_get_object (self->header, name);
  if (!check_entry (entry, name, shape, error))
    return NULL;

  const char *type = lb_json_get_string (entry, "dtype");
  double count = 1, span[2];
  for (int i = 0; i < LB_MAX_TENSOR_AXES; i++)
    count *= MAX (shape.axes[i], 1);
  double bytes = count * (g_str_equal (type, "F32") ? 4 : 2);
  if (!lb_json_get_numbers (entry, "data_offsets", span, 2) || span[0] < 0
      || span[0] != floor (span[0]) || span[1] - span[0] != bytes)
    {
      lb_fail_damaged (error, "safetensors", name);
      return NULL;
    }
  if (span[1] > (double) (self->file_size - self->data_start))
    {
      lb_fail_truncated (error);
      return NULL;
    }

  g_autofree guint32 *words = lb_try_new (guint32, (gsize) count, error);
  if (words == NULL
      || !read_at (self, self->data_start + (goffset) span[0], words, (gsize) bytes, error))
    return NULL;
  if (!g_str_equal (type, "F32"))
    widen (words, (gsize) count, g_str_equal (type, "BF16"));
  if (are_finite (words, (gsize) count))
    return (float *) g_steal_pointer (&words);
  lb_fail (error, LB_ERROR_FORMAT, _ ("The tensor “%s” has values that are not finite"), name);
  return NULL;
}
