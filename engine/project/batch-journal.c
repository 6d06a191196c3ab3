#include "project/batch-journal.h"

#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

/* The file is the fingerprint, then for each tile this, in little-endian order, and its objects. */
typedef struct
{
  guint32 n_tiles_done, size, crc;
} Entry;

struct _LbBatchJournal
{
  FILE *file;
  GPtrArray *found;
};

static guint32
sum_up (GBytes *bytes)
{
  return (guint32) crc32_z (0, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static void
note_tile (gpointer data, guint n_tiles_done, const GPtrArray *found, guint n_earlier)
{
  LbBatchJournal *self = data;
  g_autoptr (GPtrArray) added = g_ptr_array_new ();
  for (guint i = n_earlier; i < found->len; i++)
    g_ptr_array_add (added, found->pdata[i]);
  g_autoptr (GBytes) bytes = self->file ? lb_footprints_encode (added, NULL) : NULL;
  if (bytes == NULL)
    return;

  gsize size = g_bytes_get_size (bytes);
  Entry entry = { GUINT32_TO_LE (n_tiles_done), GUINT32_TO_LE (size),
                  GUINT32_TO_LE (sum_up (bytes)) };
  if (fwrite (&entry, sizeof entry, 1, self->file) != 1
      || (size > 0 && fwrite (g_bytes_get_data (bytes, NULL), size, 1, self->file) != 1)
      || fflush (self->file) != 0)
    g_clear_pointer (&self->file, fclose);
}

/* Returns where the sound entries end. */
static gsize
replay (GBytes *content, gsize at, LbExtent whole, LbSlideSearch *search)
{
  gsize length;
  const guint8 *data = g_bytes_get_data (content, &length);
  for (Entry entry; length - at >= sizeof entry; search->n_tiles_done++)
    {
      memcpy (&entry, data + at, sizeof entry);
      gsize size = GUINT32_FROM_LE (entry.size);
      if (GUINT32_FROM_LE (entry.n_tiles_done) != search->n_tiles_done + 1
          || size > length - at - sizeof entry)
        break;
      g_autoptr (GBytes) bytes = g_bytes_new_from_bytes (content, at + sizeof entry, size);
      g_autoptr (GPtrArray) added = sum_up (bytes) == GUINT32_FROM_LE (entry.crc)
                                        ? lb_footprints_decode (bytes, whole, NULL)
                                        : NULL;
      if (added == NULL
          || (added->len > 0
              && ((LbFootprint *) added->pdata[added->len - 1])->label
                     != search->found->len + added->len)
          || (added->len > 0 && ((LbFootprint *) added->pdata[0])->label != search->found->len + 1))
        break;
      g_ptr_array_extend_and_steal (search->found, g_steal_pointer (&added));
      at += sizeof entry + size;
    }
  return at;
}

LbBatchJournal *
lb_batch_journal_open (const char *path, const char *fingerprint, LbExtent whole,
                       LbSlideSearch *search)
{
  LbBatchJournal *self = g_new (LbBatchJournal, 1);
  *self = (LbBatchJournal){ fopen (path, "abe"), lb_footprints_new () };
  search->found = self->found;
  search->on_tile = note_tile;
  search->data = self;

  char *text = NULL;
  gsize length = 0, end = 0;
  g_file_get_contents (path, &text, &length, NULL);
  g_autoptr (GBytes) content = g_bytes_new_take (text, length);
  if (text != NULL && g_str_has_prefix (text, fingerprint))
    end = replay (content, strlen (fingerprint), whole, search);
  if (self->file != NULL
      && (ftruncate (fileno (self->file), (off_t) end) != 0
          || (end == 0 && fputs (fingerprint, self->file) < 0)))
    g_clear_pointer (&self->file, fclose);
  return self;
}

void
lb_batch_journal_close (LbBatchJournal *self)
{
  g_clear_pointer (&self->file, fclose);
  g_ptr_array_unref (self->found);
  g_free (self);
}
