/* From an image to the writer of the format that a name's ending asks for. */
#include "io/format.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

gboolean
lb_is_image_ending (const char *path)
{
  return lb_format_for_path (path, NULL) != NULL;
}

static const LbFormat *
choose_format (const LbImageInfo *info, const char *path, const char **ending, GError **error)
{
  const LbFormat *format = lb_format_for_path (path, ending);
  if (format == NULL)
    lb_fail (error, LB_ERROR_FORMAT,
             _ ("The name of an image must end in .png, .tif, .nii, .nii.gz, .nrrd or .mha"));
  else if (format->fits == NULL || format->fits (info, error))
    return format;
  return NULL;
}

gboolean
lb_check_image_fits (const LbImageInfo *info, const char *path, GError **error)
{
  return choose_format (info, path, NULL, error) != NULL || lb_blame_writing (error, path);
}

gboolean
lb_stage_image (LbStaging *staging, const char *path, LbImage *image, LbContent content, LbJob *job,
                GError **error)
{
  LbSink sink = { .image = image, .content = content, .job = job };
  const LbFormat *format = choose_format (&image->info, path, &sink.ending, error);
  if (format == NULL)
    return lb_blame_writing (error, path);

  sink.file = lb_staging_open_file (staging, path, error);
  return sink.file != NULL && (format->write (&sink, error) || lb_blame_writing (error, path));
}

GBytes *
lb_encode_image (LbImage *image, LbContent content, const char *ending, GError **error)
{
  LbSink sink = { .image = image, .content = content };
  const LbFormat *format = choose_format (&image->info, ending, &sink.ending, error);
  if (format == NULL)
    return NULL;

  /* Unlike open_memstream(), this can be read back, as libtiff does between pages. */
  int fd = memfd_create ("levelbrush", MFD_CLOEXEC);
  sink.file = fd < 0 ? NULL : fdopen (fd, "w+b");
  if (sink.file == NULL)
    {
      lb_fail_errno (error, errno);
      if (fd >= 0)
        close (fd);
      return NULL;
    }

  g_autoptr (GMappedFile) mapped = NULL;
  if (format->write (&sink, error) && (fflush (sink.file) == 0 || lb_fail_errno (error, errno)))
    mapped = g_mapped_file_new_from_fd (fd, FALSE, error);
  fclose (sink.file);
  return mapped ? g_mapped_file_get_bytes (mapped) : NULL;
}

/**
 * lb_image_save:
 * @self: an image
 * @path: (type filename): ending in .png, .tif, .nii, .nii.gz, .nrrd or .mha, which picks the
 * format
 * @error: where to put a failure
 *
 * Writes the samples unchanged, with the image's geometry. A failure leaves an old file whole.
 *
 * Returns: whether it worked
 */
gboolean
lb_image_save (LbImage *self, const char *path, GError **error)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  g_autoptr (LbStaging) staging = lb_staging_new ();
  return lb_stage_image (staging, path, self, LB_CONTENT_VALUES, NULL, error)
         && lb_staging_commit (staging, error);
}
