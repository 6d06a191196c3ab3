#include "project/batch-record.h"

#include "core/file-errors.h"
#include "io/csv-reader.h"
#include "io/overwrite.h"
#include "project/project.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#define RECORDS ".levelbrush-batch"
#define NOTES RECORDS "/.written"
#define JOURNALS RECORDS "/.begun"
#define FAILURES RECORDS "/.failed"

/* A record is a GVariant: the format, its version, the fingerprint and the rows. Version 1 was
 * text: the fingerprint on a line, then the rows as CSV. */
#define RECORD_FORMAT "levelbrush-batch"
#define RECORD_VERSION 2
#define RECORD_TYPE "(sus" LB_TABLE_VARIANT_TYPE ")"
#define DIGEST_LENGTH 64

gboolean
lb_batch_records_open (const char *folder, GError **error)
{
  static const char *const parts[] = { NOTES, JOURNALS, FAILURES, RECORDS, "." };
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      g_autofree char *path = g_build_filename (folder, parts[i], NULL);
      if (g_mkdir_with_parents (path, 0777) != 0)
        return lb_fail_errno (error, errno) || lb_blame_writing (error, folder);
      lb_remove_leftovers (path);
    }
  return TRUE;
}

int
lb_batch_records_lock (const char *folder)
{
  /* Network file systems lock only a file that is open for writing. */
  g_autofree char *path = g_build_filename (folder, RECORDS, ".lock", NULL);
  int descriptor = open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  flock (descriptor, LOCK_EX);
  return descriptor;
}

char *
lb_batch_name_journal (const char *folder, const char *stem)
{
  return g_build_filename (folder, JOURNALS, stem, NULL);
}

void
lb_fingerprint_clear (LbFingerprint *self)
{
  g_clear_pointer (&self->present, g_free);
  g_clear_pointer (&self->of_version_1, g_free);
}

static char *
read_text (const char *folder, const char *part, const char *name, gsize *size)
{
  g_autofree char *path = g_build_filename (folder, part, name, NULL);
  char *text = NULL;
  g_file_get_contents (path, &text, size, NULL);
  return text;
}

static gboolean
is_version_1 (const char *record)
{
  return record != NULL && strspn (record, "0123456789abcdef") == DIGEST_LENGTH
         && record[DIGEST_LENGTH] == '\n';
}

static gboolean
add_old_column (LbTable *table, GPtrArray *rows, guint c)
{
  const char *key = ((GPtrArray *) rows->pdata[0])->pdata[c];
  gboolean is_text = g_str_equal (key, "name") || g_str_equal (key, "unit");
  char **texts = is_text ? lb_table_add_texts (table, key, NULL) : NULL;
  double *numbers = is_text ? NULL : lb_table_add_numbers (table, key, FALSE, NULL);
  for (guint row = 0; row < table->n_rows; row++)
    {
      const char *cell = ((GPtrArray *) rows->pdata[row + 1])->pdata[c];
      if (texts != NULL)
        texts[row] = g_utf8_make_valid (cell, -1);
      else if (numbers != NULL)
        numbers[row] = *cell != '\0' ? g_ascii_strtod (cell, NULL) : NAN;
    }
  return texts != NULL || numbers != NULL;
}

static LbTable *
migrate_version_1 (const char *csv)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_auto (LbCsvReader) reader = lb_csv_reader_new (csv, ',');
  guint n_columns = 0;
  while (lb_csv_reader_next (&reader))
    {
      n_columns = rows->len == 0 ? reader.fields->len : n_columns;
      if (reader.fields->len != n_columns)
        return NULL;
      g_ptr_array_add (rows,
                       g_ptr_array_copy (reader.fields, (GCopyFunc) (GCallback) g_strdup, NULL));
    }

  /* The first column names the file, which the batch knows. */
  g_autoptr (LbTable) table = rows->len > 0 ? lb_table_new (rows->len - 1) : NULL;
  for (guint c = 1; c < n_columns; c++)
    if (!add_old_column (table, rows, c))
      return NULL;
  return g_steal_pointer (&table);
}

LbTable *
lb_batch_recall (const char *folder, const char *stem, const LbFingerprint *fingerprint)
{
  gsize size;
  g_autofree char *text = read_text (folder, RECORDS, stem, &size);
  if (is_version_1 (text))
    return g_str_has_prefix (text, fingerprint->of_version_1)
               ? migrate_version_1 (text + DIGEST_LENGTH + 1)
               : NULL;
  if (text == NULL)
    return NULL;

  const char *format, *stored;
  guint32 version;
  g_autoptr (GVariant) record = g_variant_ref_sink (
      g_variant_new_from_data (G_VARIANT_TYPE (RECORD_TYPE), text, size, FALSE, NULL, NULL));
  g_autoptr (GVariant) rows = NULL;
  g_variant_get (record, "(&su&s@*)", &format, &version, &stored, &rows);
  gboolean fits = g_str_equal (format, RECORD_FORMAT) && version == RECORD_VERSION
                  && g_str_equal (stored, fingerprint->present);
  return fits ? lb_table_from_variant (rows) : NULL;
}

gboolean
lb_batch_stage_record (const char *folder, const char *stem, const LbFingerprint *fingerprint,
                       const LbTable *table, LbStaging *staging, GError **error)
{
  /* The numbers are copied twice, and each text becomes a variant of its own. */
  if (!lb_memory_check ((double) table->n_rows * (2 * sizeof (double) * table->columns->len + 512),
                        error))
    return FALSE;

  g_autofree char *path = g_build_filename (folder, RECORDS, stem, NULL);
  g_autoptr (GVariant) record = g_variant_ref_sink (g_variant_new (
      "(sus@*)", RECORD_FORMAT, RECORD_VERSION, fingerprint->present, lb_table_to_variant (table)));
  return lb_staging_add (staging, path, g_variant_get_data (record), g_variant_get_size (record),
                         error);
}

void
lb_batch_record_failure (const char *folder, const char *stem, const LbFingerprint *fingerprint)
{
  g_autofree char *path = g_build_filename (folder, FAILURES, stem, NULL);
  lb_write_atomically (path, fingerprint->present, strlen (fingerprint->present), NULL);
}

gboolean
lb_batch_recall_failure (const char *folder, const char *stem, const LbFingerprint *fingerprint)
{
  g_autofree char *text = read_text (folder, FAILURES, stem, NULL);
  return g_strcmp0 (text, fingerprint->present) == 0;
}

char *
lb_batch_read_note (const char *folder, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  return read_text (folder, NOTES, name, NULL);
}

gboolean
lb_batch_note_written (const char *folder, LbStaging *staging, const char *const *paths,
                       GError **error)
{
  g_autoptr (LbStaging) notes = lb_staging_new ();
  for (; *paths != NULL; paths++)
    {
      /* Until the commit, the file is still the old one, which stays ours if it was. */
      g_autofree char *old_note = lb_batch_read_note (folder, *paths);
      g_autofree char *old = old_note ? lb_file_digest (*paths) : NULL;
      g_autofree char *new = lb_staging_digest (staging, *paths);
      g_autofree char *text =
          g_strjoin ("\n", new ? new : "", old && strstr (old_note, old) ? old : NULL, NULL);
      g_autofree char *name = g_path_get_basename (*paths);
      g_autofree char *note = g_build_filename (folder, NOTES, name, NULL);
      if (!lb_staging_add (notes, note, text, strlen (text), error))
        return FALSE;
    }
  return lb_staging_commit (notes, error);
}

static gboolean
has_record_of_version_1 (const char *folder)
{
  g_autofree char *records = g_build_filename (folder, RECORDS, NULL);
  g_autoptr (GDir) dir = g_dir_open (records, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *record = read_text (folder, RECORDS, name, NULL);
      if (is_version_1 (record))
        return TRUE;
    }
  return FALSE;
}

/* Release 1.0 wrote an image's record after its outputs. Copying a folder can upset that order, so
 * a project, which may hold hours of work, is never judged by it. */
static gboolean
is_output_of_version_1 (const char *folder, const char *stem, const char *path)
{
  g_autofree char *record_path = g_build_filename (folder, RECORDS, stem, NULL);
  g_autofree char *record = read_text (folder, RECORDS, stem, NULL);
  GStatBuf recorded, written;
  return is_version_1 (record) && !lb_is_project_ending (path)
         && g_stat (record_path, &recorded) == 0 && g_stat (path, &written) == 0
         && written.st_mtime <= recorded.st_mtime;
}

char *
lb_batch_claim (const char *folder, const char *stem, const char *path)
{
  char *note = lb_batch_read_note (folder, path);
  if (note != NULL || !g_file_test (path, G_FILE_TEST_EXISTS))
    return note;
  return (stem ? is_output_of_version_1 (folder, stem, path) : has_record_of_version_1 (folder))
             ? lb_file_digest (path)
             : NULL;
}
