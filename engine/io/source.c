#include "io/source.h"

#include <errno.h>
#include <sys/stat.h>

static gint64
modification_time (const struct stat *status)
{
  return status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
}

static gboolean
fail_empty (GError **error)
{
  return lb_fail (error, LB_ERROR_FORMAT, _ ("The file is empty"));
}

static gboolean
read_start (LbSource *self, GError **error)
{
  if (self->file == NULL)
    return lb_fail_errno (error, errno);
  return lb_source_read (self, 0, self->start, MIN (self->size, LB_SNIFF_SIZE), error)
         && (fseeko (self->file, 0, SEEK_SET) == 0 || lb_fail_errno (error, errno));
}

gboolean
lb_source_open (LbSource *self, GError **error)
{
  struct stat status;
  if (stat (self->path, &status) != 0)
    return lb_fail_errno (error, errno);
  if (!S_ISREG (status.st_mode))
    return lb_fail (error, LB_ERROR_FORMAT, _ ("It is not a regular file"));
  if (status.st_size == 0)
    return fail_empty (error);

  self->size = status.st_size;
  self->modified = modification_time (&status);
  self->file = fopen (self->path, "rbe");
  return read_start (self, error);
}

gboolean
lb_source_open_bytes (LbSource *self, GBytes *bytes, GError **error)
{
  gconstpointer data = g_bytes_get_data (bytes, &self->size);
  if (self->size == 0)
    return fail_empty (error);
  self->file = fmemopen ((gpointer) data, self->size, "rb");
  return read_start (self, error);
}

gboolean
lb_source_load (LbSource *self, GError **error)
{
  guint8 *data = lb_try_new (guint8, self->size + 1, error);
  self->data = data;
  return data != NULL && lb_source_read (self, 0, data, self->size, error);
}

void
lb_source_close (LbSource *self)
{
  g_free ((gpointer) g_steal_pointer (&self->data));
  g_clear_pointer (&self->file, fclose);
}

gboolean
lb_source_read (const LbSource *self, guint64 offset, gpointer to, gsize count, GError **error)
{
  if (offset > self->size || count > self->size - offset)
    return lb_fail_truncated (error);
  if (fseeko (self->file, (off_t) offset, SEEK_SET) != 0)
    return lb_fail_errno (error, errno);
  if (fread (to, 1, count, self->file) == count)
    return TRUE;
  return ferror (self->file) ? lb_fail_errno (error, errno) : lb_fail_truncated (error);
}

gboolean
lb_source_check (const LbSource *self, const LbImageInfo *info, double stored, GError **error)
{
  return lb_image_info_check (info, error) && (stored <= self->size || lb_fail_truncated (error));
}

gboolean
lb_source_check_unchanged (const LbSource *self, GError **error)
{
  struct stat status;
  if (self->file == NULL || self->path == NULL || fstat (fileno (self->file), &status) != 0
      || ((gsize) status.st_size == self->size && modification_time (&status) == self->modified))
    return TRUE;
  g_clear_error (error);
  return lb_fail (error, LB_ERROR_FORMAT, _ ("The file changed while it was being read"));
}

static void
free_series (gpointer data)
{
  LbSeries *series = data;
  g_free (series->id);
  g_free (series->title);
  g_strfreev (series->files);
  g_free (series);
}

GPtrArray *
lb_series_list_new (void)
{
  return g_ptr_array_new_with_free_func (free_series);
}

LbSeries *
lb_series_list_add (GPtrArray *list, const char *title, const LbImageInfo *info)
{
  LbSeries *series = g_new (LbSeries, 1);
  *series = (LbSeries){ .id = g_strdup_printf ("%u", list->len + 1),
                        .title = g_utf8_make_valid (title ? title : "", -1),
                        .info = *info };
  g_ptr_array_add (list, series);
  return series;
}

gboolean
lb_source_choose (const LbSource *self, guint count, guint *index, GError **error)
{
  guint64 number = 1;
  if (self->series != NULL
      && (count == 0 || !g_ascii_string_to_unsigned (self->series, 10, 1, count, &number, NULL)))
    return lb_fail (error, LB_ERROR_INVALID, _ ("The file does not hold the chosen series"));
  if (self->series == NULL && count > 1)
    lb_warn (self->job, _ ("The file holds several series (%u); the first was read."), count);
  *index = number - 1;
  return TRUE;
}

gboolean
lb_report (LbJob *job, gsize done, gsize total, GError **error)
{
  lb_job_set_progress (job, (double) done / MAX (total, 1));
  return lb_job_check (job, error);
}

void
lb_warn_of_animation (LbJob *job)
{
  lb_warn (job, _ ("The file is an animation, and only its first picture was read."));
}
