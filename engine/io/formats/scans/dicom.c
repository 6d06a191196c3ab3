/* DICOM: gathers the planes that the helper decodes into one image. */
#include "io/formats/scans/dicom.h"
#include "io/formats/scans/scans.h"

#define PREAMBLE_SIZE 128

/* Old files have no preamble, and start with one of the first elements of group 2 or 8. */
static gboolean
starts_with_element (const guint8 *data, gsize size, gboolean big_endian)
{
  if (size < 16)
    return FALSE;
  guint64 group = lb_read_uint (data, 2, big_endian),
          element = lb_read_uint (data + 2, 2, big_endian);
  gboolean has_type = g_ascii_isupper (data[4]) && g_ascii_isupper (data[5]);
  guint64 length =
      has_type ? lb_read_uint (data + 6, 2, big_endian) : lb_read_uint (data + 4, 4, big_endian);
  return (group == 2 || group == 8) && element <= 0x20 && length > 0 && length <= 128
         && 10 + length <= size && lb_read_uint (data + 8 + length, 2, big_endian) == group;
}

static gboolean
sniff (const guint8 *data, gsize size)
{
  return lb_has_magic (data, size, PREAMBLE_SIZE, "DICM", 4)
         || starts_with_element (data, size, FALSE) || starts_with_element (data, size, TRUE);
}

void
lb_dicom_file_free (LbDicomFile *self)
{
  g_free (self->path);
  g_free (self->planes);
  g_free (self);
}

LbDicomFile *
lb_dicom_file_receive (LbHelper *helper, const char *path, LbHelperStatus *status, GError **error)
{
  g_autoptr (LbDicomFile) self = g_new0 (LbDicomFile, 1);
  gboolean has_header = lb_helper_next (helper, &self->header, error);
  if (status != NULL)
    *status = self->header.status;
  if (!has_header)
    return NULL;

  gsize size = self->header.info.extent.depth * sizeof *self->planes;
  self->path = g_strdup (path);
  self->planes = g_malloc (size);
  return lb_helper_receive (helper, self->planes, size, error) ? g_steal_pointer (&self) : NULL;
}

typedef struct
{
  LbDicomStack stack;
  LbImage *stored;
  guint8 *samples;
  LbRescale *rescales;
  guint8 *palette;
  gsize n_planes, n_received;
  LbJob *job;
} Assembly;

static void
clear_assembly (Assembly *assembly)
{
  lb_dicom_stack_clear (&assembly->stack);
  g_clear_pointer (&assembly->stored, lb_image_unref);
  g_free (assembly->rescales);
  g_free (assembly->palette);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Assembly, clear_assembly)

/* Allocates only now, when the helper has decoded a file, and so found its claims true. */
static gboolean
receive_pixels (Assembly *assembly, LbHelper *helper, const LbDicomFile *file, GError **error)
{
  const LbImageInfo *info = &assembly->stack.info;
  if (assembly->stored == NULL)
    {
      assembly->stored = lb_image_alloc (info, (gpointer *) &assembly->samples, error);
      if (assembly->stored == NULL)
        return FALSE;
      assembly->n_planes = (gsize) info->extent.depth * info->n_time_points;
      assembly->rescales = g_new (LbRescale, assembly->n_planes);
      assembly->palette = g_malloc (lb_helper_palette_size (info));
    }
  if (!lb_helper_receive (helper, assembly->palette, lb_helper_palette_size (info), error))
    return FALSE;

  gsize size = lb_image_info_bytes (info) / assembly->n_planes;
  for (int plane = 0; plane < file->header.info.extent.depth; plane++)
    {
      gsize place = assembly->stack.places[assembly->n_received++];
      assembly->rescales[place] = file->planes[plane].rescale;
      if (!lb_helper_receive (helper, assembly->samples + place * size, size, error)
          || !lb_report (assembly->job, assembly->n_received, assembly->n_planes, error))
        return FALSE;
    }
  return TRUE;
}

static LbImage *
finish (Assembly *assembly, gboolean wants_labels, GError **error)
{
  if (assembly->stack.is_uneven && assembly->job != NULL)
    lb_job_warn (assembly->job, _ ("The slices are unevenly spaced, or some are missing, so "
                                   "distances across them are approximate."));
  if (assembly->palette != NULL && !wants_labels)
    return lb_expand_palette (assembly->stored, assembly->palette, error);
  return lb_rescale (assembly->stored, assembly->rescales, assembly->n_planes, error);
}

static LbImage *
read_dicom (const LbSource *source, GError **error)
{
  g_autoptr (LbHelper) helper = lb_helper_start_source ("dicom", "DICOM", source, error);
  g_autoptr (LbDicomFile) file = helper ? lb_dicom_file_receive (helper, NULL, NULL, error) : NULL;
  if (file == NULL)
    return NULL;

  g_auto (Assembly) assembly = { .job = source->job };
  lb_dicom_stack_init (&assembly.stack, &file, 1);
  return receive_pixels (&assembly, helper, file, error)
             ? finish (&assembly, source->wants_labels, error)
             : NULL;
}

static gboolean
receive_file (Assembly *assembly, LbHelper *helper, const LbDicomFile *listed, GError **error)
{
  g_autoptr (LbDicomFile) file = lb_dicom_file_receive (helper, NULL, NULL, error);
  if (file == NULL)
    return FALSE;
  if (!lb_dicom_files_match (file, listed) || file->header.n_planes != listed->header.n_planes)
    return lb_fail (error, LB_ERROR_FORMAT, _ ("The file changed while it was being read"));
  return receive_pixels (assembly, helper, file, error);
}

LbImage *
lb_dicom_read_files (GPtrArray *files, gboolean wants_labels, LbJob *job, GError **error)
{
  LbDicomFile **listed = (LbDicomFile **) files->pdata;
  g_autofree const char **paths = g_new0 (const char *, files->len + 1);
  for (guint i = 0; i < files->len; i++)
    paths[i] = listed[i]->path;
  g_autoptr (LbHelper) helper = lb_helper_start ("dicom", "DICOM", paths, TRUE, job, error);
  if (helper == NULL)
    return NULL;

  g_auto (Assembly) assembly = { .job = job };
  lb_dicom_stack_init (&assembly.stack, listed, files->len);
  for (guint i = 0; i < files->len; i++)
    if (!receive_file (&assembly, helper, listed[i], error))
      {
        lb_blame_reading (error, paths[i]);
        return NULL;
      }
  return finish (&assembly, wants_labels, error);
}

const LbFormat lb_format_dicom = { sniff, read_dicom };
