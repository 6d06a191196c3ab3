/* ITK's MetaImage: .mha holds its samples, and .mhd names the files that do. */
#include "io/formats/scans/metaimage-header.h"
#include "io/formats/scans/scans.h"

#include <zlib.h>

#define FORMAT "MetaImage"
#define CHUNK_SIZE (256 << 10)
#define MAX_LIST_SIZE (8 << 20)

/* "slice%03d.raw 1 40 1": the name before and after the number, its width, and the first number,
 * the last and the step. The pattern is never given to printf. */
#define PATTERN "^(.*)%(0?)(\\d?)[diu](.*?)\\s+(\\d{1,9})\\s+(\\d{1,9})(?:\\s+([1-9]\\d{0,8}))?$"

static void
add_numbered (GPtrArray *names, GMatchInfo *match, gsize most)
{
  g_auto (GStrv) parts = g_match_info_fetch_all (match);
  int width = (int) g_ascii_strtoll (parts[3], NULL, 10);
  gint64 last = g_ascii_strtoll (parts[6], NULL, 10);
  gint64 step = parts[7] ? g_ascii_strtoll (parts[7], NULL, 10) : 1;
  for (gint64 n = g_ascii_strtoll (parts[5], NULL, 10); n <= last && names->len < most; n += step)
    g_ptr_array_add (names, g_strdup_printf (*parts[2] ? "%s%0*d%s" : "%s%*d%s", parts[1], width,
                                             (int) n, parts[4]));
}

static gboolean
add_listed (GPtrArray *names, const LbSource *source, gsize offset, gsize most, GError **error)
{
  gsize size = MIN (source->size - offset, MAX_LIST_SIZE);
  g_autofree char *text = lb_try_new (char, size + 1, error);
  if (text == NULL || !lb_source_read (source, offset, text, size, error))
    return FALSE;
  for (char *rest = text, *line; names->len < most && (line = strsep (&rest, "\n")) != NULL;)
    if (*g_strstrip (line) != '\0')
      g_ptr_array_add (names, g_strdup (line));
  return TRUE;
}

/* The data files, which hold equal shares: the image, a time point or a slice each. */
static GPtrArray *
name_data_files (const LbMetaHeader *header, const LbSource *source, GError **error)
{
  gsize planes = (gsize) header->info.extent.depth * header->info.n_time_points;
  gsize most = MIN (planes, G_MAXUINT16);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GRegex) pattern = g_regex_new (PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  gboolean is_short = strlen (header->data_file) < 1024;
  if (g_str_equal (header->data_file, "LIST") || g_str_has_prefix (header->data_file, "LIST "))
    {
      if (!add_listed (names, source, header->end, most, error))
        return NULL;
    }
  else if (is_short && g_regex_match (pattern, header->data_file, 0, &match))
    add_numbered (names, match, most);
  else
    {
      g_ptr_array_add (names, g_strdup (header->data_file));
      return g_steal_pointer (&names);
    }

  gboolean by_volume = g_str_has_prefix (header->data_file, "LIST 3");
  if (names->len == (by_volume ? (gsize) header->info.n_time_points : planes))
    return g_steal_pointer (&names);
  lb_fail_damaged (error, FORMAT, "ElementDataFile");
  return NULL;
}

/* NULL for a header that is in memory only. */
static char *
locate_data_file (const LbSource *header, const char *name)
{
  g_autofree char *folder = header->path ? g_path_get_dirname (header->path) : NULL;
  return folder == NULL              ? NULL
         : g_path_is_absolute (name) ? g_strdup (name)
                                     : g_build_filename (folder, name, NULL);
}

static gboolean
open_data_file (const LbSource *header, const char *name, LbSource *data, char **path,
                GError **error)
{
  *path = locate_data_file (header, name);
  *data = (LbSource){ .path = *path, .job = header->job };
  if (*path != NULL && g_file_test (*path, G_FILE_TEST_IS_REGULAR))
    return lb_source_open (data, error);

  g_autofree char *shown = g_utf8_make_valid (name, -1);
  return lb_fail (error, LB_ERROR_FORMAT, _ ("The file with its pixels, “%s”, is missing"), shown);
}

static gboolean
inflate_samples (const LbSource *data, guint64 offset, guint8 *to, gsize size, GError **error)
{
  g_autofree guint8 *packed = g_malloc (CHUNK_SIZE);
  z_stream stream = { 0 };
  int state = inflateInit2 (&stream, 32 + MAX_WBITS);
  gboolean can_go_on = TRUE;
  gsize done = 0;
  while (state == Z_OK && can_go_on)
    {
      if (stream.avail_in == 0)
        {
          stream.next_in = packed;
          stream.avail_in = MIN (data->size - offset, CHUNK_SIZE);
          can_go_on = lb_source_read (data, offset, packed, MAX (stream.avail_in, 1), error)
                      && lb_report (data->job, done, size, error);
          offset += stream.avail_in;
        }
      stream.next_out = to + done;
      stream.avail_out = MIN (size - done, G_MAXINT);
      state = can_go_on ? inflate (&stream, Z_NO_FLUSH) : state;
      done = stream.next_out - to;
    }
  inflateEnd (&stream);
  return can_go_on
         && ((state == Z_STREAM_END && done == size)
             || lb_fail_damaged (error, FORMAT, "CompressedData"));
}

static void
store_number (double value, LbSampleType type, guint8 *to)
{
  gint64 whole = fabs (value) < 1e18 ? (gint64) value : 0;
  float single = fabs (value) > FLT_MAX ? copysignf (INFINITY, value < 0 ? -1 : 1) : (float) value;
  gsize size = lb_sample_size (type), low = G_BYTE_ORDER == G_BIG_ENDIAN ? sizeof whole - size : 0;
  memcpy (to,
          type == LB_SAMPLE_FLOAT64   ? (gpointer) &value
          : type == LB_SAMPLE_FLOAT32 ? (gpointer) &single
                                      : (guint8 *) &whole + low,
          size);
}

static gboolean
parse_samples (const LbSource *data, guint64 offset, LbSampleType type, guint8 *to, gsize size,
               GError **error)
{
  g_autofree char *text = lb_try_new (char, data->size - offset + 1, error);
  if (text == NULL || !lb_source_read (data, offset, text, data->size - offset, error))
    return FALSE;
  char *at = text, *end;
  for (gsize done = 0; done < size; done += lb_sample_size (type), at = end)
    {
      store_number (g_ascii_strtod (at, &end), type, to + done);
      if (end == at)
        return lb_fail_truncated (error);
    }
  return TRUE;
}

static void
make_native (const LbMetaHeader *header, guint8 *samples, gsize size)
{
  gsize width = lb_sample_size (header->info.type);
  for (guint8 *sample = samples; (header->is_swapped || header->is_wide) && sample < samples + size;
       sample += width)
    {
      for (gsize i = 0; header->is_swapped && i < width / 2; i++)
        {
          guint8 byte = sample[i];
          sample[i] = sample[width - 1 - i];
          sample[width - 1 - i] = byte;
        }
      if (header->is_wide)
        {
          guint64 whole = lb_read_uint (sample, 8, G_BYTE_ORDER == G_BIG_ENDIAN);
          double real = header->is_signed ? (double) (gint64) whole : (double) whole;
          memcpy (sample, &real, sizeof real);
        }
    }
}

/* Reads share @index of @count, from @start on. The image is made once a file is seen to hold its
 * share. */
static gboolean
read_share (const LbMetaHeader *header, const LbSource *data, guint64 start, guint index,
            guint count, LbImage **image, guint8 **samples, GError **error)
{
  const LbImageInfo *info = &header->info;
  gsize size = lb_image_info_bytes (info) / count;
  gboolean is_raw = !header->is_text && !header->is_compressed;
  guint64 offset = header->skipped > 0 ? MAX (start, (guint64) header->skipped)
                   : header->skipped < 0 && is_raw && data->size >= start + size ? data->size - size
                                                                                 : start;
  double least = (double) size
                 / (header->is_text ? (double) lb_sample_size (info->type)
                    : is_raw        ? 1
                                    : LB_DEFLATE_RATIO);
  if (!lb_source_check (data, info, (double) offset + least, error)
      || (*image == NULL && (*image = lb_image_alloc (info, (gpointer *) samples, error)) == NULL))
    return FALSE;

  guint8 *to = *samples + index * size;
  if (header->is_text)
    return parse_samples (data, offset, info->type, to, size, error);
  if (header->is_compressed && !inflate_samples (data, offset, to, size, error))
    return FALSE;
  for (gsize done = 0; is_raw && done < size; done += CHUNK_SIZE)
    if (!lb_source_read (data, offset + done, to + done, MIN (CHUNK_SIZE, size - done), error)
        || !lb_report (data->job, index * size + done, count * size, error))
      return FALSE;
  make_native (header, to, size);
  return TRUE;
}

static gboolean
holds_samples (const LbMetaHeader *header)
{
  return g_ascii_strcasecmp (header->data_file, "LOCAL") == 0;
}

static LbImage *
read_metaimage (const LbSource *source, GError **error)
{
  g_auto (LbMetaHeader) header = { 0 };
  g_autoptr (LbImage) image = NULL;
  guint8 *samples = NULL;
  if (!lb_meta_header_read (&header, source, error))
    return NULL;
  if (holds_samples (&header))
    return read_share (&header, source, header.end, 0, 1, &image, &samples, error)
               ? g_steal_pointer (&image)
               : NULL;

  g_autoptr (GPtrArray) names = name_data_files (&header, source, error);
  for (guint i = 0; names != NULL && i < names->len; i++)
    {
      g_autofree char *path = NULL;
      g_auto (LbSource) data = { 0 };
      if (!open_data_file (source, names->pdata[i], &data, &path, error)
          || !read_share (&header, &data, 0, i, names->len, &image, &samples, error)
          || !lb_source_check_unchanged (&data, error))
        return NULL;
    }
  return g_steal_pointer (&image);
}

static gboolean
describe_metaimage (const LbSource *source, LbImageInfo *info, GError **error)
{
  g_auto (LbMetaHeader) header = { 0 };
  gboolean is_read = lb_meta_header_read (&header, source, error);
  *info = header.info;
  return is_read;
}

static GStrv
list_data_files (const LbSource *source)
{
  g_auto (LbMetaHeader) header = { 0 };
  if (!lb_meta_header_read (&header, source, NULL) || holds_samples (&header))
    return NULL;

  g_autoptr (GPtrArray) names = name_data_files (&header, source, NULL);
  GStrv paths = names ? g_new0 (char *, names->len + 1) : NULL;
  for (guint i = 0; names != NULL && i < names->len; i++)
    paths[i] = locate_data_file (source, names->pdata[i]);
  return paths;
}

/* The header gives the size of the packed samples, so these are made first. */
static gboolean
write_metaimage (const LbSink *sink, GError **error)
{
  gsize size = lb_image_info_bytes (&sink->image->info);
  uLongf packed_size = sink->content == LB_CONTENT_LABELS ? compressBound (size) : 0;
  g_autofree guint8 *packed = lb_try_new (guint8, packed_size, error);
  if (packed == NULL)
    return FALSE;
  if (packed_size > 0 && compress2 (packed, &packed_size, sink->image->data, size, 1) != Z_OK)
    packed_size = 0;

  g_autofree char *header = lb_meta_header_write (&sink->image->info, packed_size);
  return lb_job_check (sink->job, error) && lb_sink_write (sink, header, strlen (header), error)
         && (packed_size > 0 ? lb_sink_write (sink, packed, packed_size, error)
                             : lb_sink_write (sink, sink->image->data, size, error));
}

const LbFormat lb_format_metaimage = { lb_meta_header_sniff,
                                       read_metaimage,
                                       { ".mha" },
                                       NULL,
                                       write_metaimage,
                                       .describe = describe_metaimage,
                                       .list_data_files = list_data_files };
