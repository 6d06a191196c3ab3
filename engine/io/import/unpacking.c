#include "io/import/unpacking.h"

#include "io/format.h"
#include "io/growth.h"

zip_t *
lb_zip_open (const LbSource *source, GError **error)
{
  zip_source_t *memory = zip_source_buffer_create (source->data, source->size, FALSE, NULL);
  zip_t *archive = zip_open_from_source (memory, ZIP_RDONLY, NULL);
  if (archive == NULL)
    {
      zip_source_free (memory);
      lb_fail_damaged (error, "ZIP", NULL);
    }
  return archive;
}

char *
lb_zip_match_entry (zip_t *archive, zip_uint64_t index, const char *ending)
{
  const char *path = zip_get_name (archive, index, 0);
  g_autofree char *name = g_path_get_basename (path ? path : "");
  g_autofree char *lower = g_ascii_strdown (name, -1);
  /* macOS adds a hidden twin of each file. */
  return g_str_has_suffix (lower, ending) && !g_str_has_prefix (name, "._")
             ? g_steal_pointer (&name)
             : NULL;
}

GBytes *
lb_zip_read_entry (zip_t *archive, zip_uint64_t index, const LbSource *source, GError **error)
{
  zip_stat_t entry;
  g_autoptr (zip_file_t) file =
      zip_stat_index (archive, index, 0, &entry) == 0 ? zip_fopen_index (archive, index, 0) : NULL;
  if (file == NULL || (double) entry.size > (double) source->size * LB_DEFLATE_RATIO)
    {
      lb_fail_damaged (error, "ZIP", file ? entry.name : zip_strerror (archive));
      return NULL;
    }

  /* Asking for one byte more makes libzip reach the end, where it tests the checksum. */
  g_autofree guint8 *data = lb_try_new (guint8, entry.size + 1, error);
  if (data == NULL)
    return NULL;
  if (zip_fread (file, data, entry.size) == (zip_int64_t) entry.size
      && zip_fread (file, data + entry.size, 1) == 0)
    return g_bytes_new_take (g_steal_pointer (&data), entry.size);
  lb_fail_damaged (error, "ZIP", entry.name);
  return NULL;
}

gboolean
lb_zip_mentions (const guint8 *data, gsize size, const char *ending)
{
  gsize tail = MIN (size, LB_SNIFF_SIZE);
  return lb_has_magic (data, size, 0, "PK\3\4", 4)
         && memmem (data + size - tail, tail, ending, strlen (ending)) != NULL;
}

gboolean
lb_is_gzip (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, 0, "\x1f\x8b", 2);
}

GBytes *
lb_gunzip (const guint8 *data, gsize size, gsize most, GError **error)
{
  g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GByteArray) content = g_byte_array_new ();
  for (GConverterResult result = G_CONVERTER_CONVERTED;
       result != G_CONVERTER_FINISHED && content->len < most;)
    {
      guint8 block[LB_SNIFF_SIZE];
      gsize taken, made;
      result = g_converter_convert (G_CONVERTER (gzip), data, size, block, sizeof block,
                                    G_CONVERTER_INPUT_AT_END, &taken, &made, NULL);
      if (result == G_CONVERTER_ERROR ? !lb_fail_damaged (error, "gzip", NULL)
                                      : !lb_check_growth (content->len, made, 1, error))
        return NULL;
      g_byte_array_append (content, block, made);
      data += taken;
      size -= taken;
    }
  return g_byte_array_free_to_bytes (g_steal_pointer (&content));
}
