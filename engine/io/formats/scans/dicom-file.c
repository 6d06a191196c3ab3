#include "io/formats/scans/dicom-file.h"

void
lb_dicom_file_free (LbDicomFile *self)
{
  g_free (self->path);
  g_free (self->frames);
  g_free (self);
}

/* A library that a bad file has led astray may have scribbled on what the helper sends. */
static void
close_texts (LbDicomFile *self)
{
  LbDicomHeader *header = &self->header;
  header->series[sizeof header->series - 1] = '\0';
  header->identity[sizeof header->identity - 1] = '\0';
  header->title[sizeof header->title - 1] = '\0';
  for (int i = 0; i < self->info.extent.depth; i++)
    self->frames[i].kind[sizeof self->frames->kind - 1] = '\0';
}

LbDicomFile *
lb_dicom_file_receive (LbHelper *helper, const char *path, LbHelperStatus *status, GError **error)
{
  LbHelperReply reply;
  gboolean has_reply = lb_helper_next (helper, &reply, error);
  if (status != NULL)
    *status = reply.status;
  if (!has_reply)
    return NULL;

  g_autoptr (LbDicomFile) self = g_new0 (LbDicomFile, 1);
  gsize count = reply.info.extent.depth;
  self->path = g_strdup (path);
  self->info = reply.info;
  self->frames = lb_try_new (LbDicomFrame, count, error);
  if (self->frames == NULL && status != NULL)
    *status = LB_HELPER_NO_MEMORY;
  if (self->frames == NULL || !lb_helper_receive (helper, &self->header, sizeof self->header, error)
      || !lb_helper_receive (helper, self->frames, count * sizeof *self->frames, error))
    return NULL;
  close_texts (self);
  return g_steal_pointer (&self);
}

static gboolean
same_bytes (gconstpointer a, gconstpointer b, gsize size)
{
  return memcmp (a, b, size) == 0;
}

gboolean
lb_dicom_file_equal (gconstpointer a, gconstpointer b)
{
  const LbDicomFile *p = a, *q = b;
  return lb_image_info_same_size (&p->info, &q->info) && p->info.channels == q->info.channels
         && p->info.type == q->info.type && p->info.display.is_indexed == q->info.display.is_indexed
         && same_bytes (&p->header, &q->header, sizeof p->header)
         && same_bytes (p->frames, q->frames, p->info.extent.depth * sizeof *p->frames);
}

guint
lb_dicom_file_hash (gconstpointer file)
{
  const LbDicomHeader *header = &((const LbDicomFile *) file)->header;
  return g_str_hash (header->identity) + (guint) header->instance;
}
