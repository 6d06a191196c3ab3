#include "io/zip-writer.h"

#include "core/file-errors.h"

#include <errno.h>
#include <zip.h>

#define DOS_1_JANUARY_1980 (1 << 5 | 1)

struct _LbZipWriter
{
  zip_source_t *memory;
  zip_t *archive;      /* NULL once it is closed */
  GPtrArray *contents; /* which libzip reads only on closing */
};

/* Nothing else can go wrong with an archive in memory. */
static gboolean
fail_to_pack (GError **error)
{
  return lb_fail (error, LB_ERROR_TOO_LARGE, _ ("There is not enough memory"));
}

LbZipWriter *
lb_zip_writer_new (GError **error)
{
  zip_source_t *memory = zip_source_buffer_create (NULL, 0, FALSE, NULL);
  zip_t *archive = zip_open_from_source (memory, ZIP_TRUNCATE, NULL);
  if (archive == NULL)
    {
      zip_source_free (memory);
      fail_to_pack (error);
      return NULL;
    }

  zip_source_keep (memory);
  LbZipWriter self = { memory, archive,
                       g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref) };
  return g_memdup2 (&self, sizeof self);
}

void
lb_zip_writer_free (LbZipWriter *self)
{
  g_clear_pointer (&self->archive, zip_discard);
  zip_source_free (self->memory);
  g_ptr_array_unref (self->contents);
  g_free (self);
}

gboolean
lb_zip_writer_add (LbZipWriter *self, const char *name, GBytes *content, int level, GError **error)
{
  zip_source_t *source = zip_source_buffer (self->archive, g_bytes_get_data (content, NULL),
                                            g_bytes_get_size (content), FALSE);
  zip_int64_t index = source ? zip_file_add (self->archive, name, source, ZIP_FL_ENC_UTF_8) : -1;
  if (index < 0)
    {
      zip_source_free (source);
      return fail_to_pack (error);
    }

  g_ptr_array_add (self->contents, g_bytes_ref (content));
  zip_file_set_dostime (self->archive, index, 0, DOS_1_JANUARY_1980, 0);
  return zip_set_file_compression (self->archive, index,
                                   level == LB_ZIP_STORED ? ZIP_CM_STORE : ZIP_CM_DEFLATE, level)
             == 0
         || fail_to_pack (error);
}

static gboolean
put (FILE *file, gconstpointer data, gsize size, GError **error)
{
  return fwrite (data, size, 1, file) == 1 || lb_fail_errno (error, errno);
}

gboolean
lb_zip_writer_finish (LbZipWriter *self, const char *comment, FILE *file, GError **error)
{
  /* libzip writes no archive without entries: that is the end record alone. */
  if (self->contents->len == 0)
    return put (file, (const char[22]){ "PK\5\6" }, 22, error);

  if ((comment != NULL && zip_set_archive_comment (self->archive, comment, strlen (comment)) < 0)
      || zip_close (self->archive) < 0)
    return fail_to_pack (error);
  self->archive = NULL;
  if (zip_source_open (self->memory) < 0)
    return fail_to_pack (error);

  gboolean is_written = TRUE;
  guint8 block[1 << 14];
  for (zip_int64_t size;
       is_written && (size = zip_source_read (self->memory, block, sizeof block)) != 0;)
    is_written = size < 0 ? fail_to_pack (error) : put (file, block, size, error);
  zip_source_close (self->memory);
  return is_written;
}
