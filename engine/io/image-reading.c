/* From a path or bytes to the reader of the format that the content has. */
#include "io/image-reading.h"

#include "io/formats/scans/dicom.h"
#include "io/formats/scans/scans.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static LbImage *
read_content (GBytes *bytes, const char *path, gboolean wants_labels, LbJob *job, GError **error)
{
  LbSource source = { .path = path, .wants_labels = wants_labels, .job = job };
  source.data = g_bytes_get_data (bytes, &source.size);
  if (source.size == 0)
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("The file is empty"));
      return NULL;
    }

  const LbFormat *format = lb_format_for_content (source.data, source.size);
  if (format == NULL)
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("The file is not an image in a known format"));
      return NULL;
    }
  return format->read (&source, error);
}

static GBytes *
map_file (const char *path, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    {
      lb_fail_errno (error, errno);
      return NULL;
    }

  g_autoptr (GMappedFile) mapped = g_mapped_file_new_from_fd (fd, FALSE, error);
  close (fd);
  return mapped ? g_mapped_file_get_bytes (mapped) : NULL;
}

static LbImage *
read_file (const char *path, gboolean wants_labels, LbJob *job, GError **error)
{
  struct stat status;
  if (stat (path, &status) != 0)
    {
      lb_fail_errno (error, errno);
      return NULL;
    }
  if (!S_ISREG (status.st_mode))
    {
      lb_fail (error, LB_ERROR_FORMAT, _ ("It is not a regular file"));
      return NULL;
    }

  g_autoptr (GBytes) bytes = map_file (path, error);
  return bytes ? read_content (bytes, path, wants_labels, job, error) : NULL;
}

LbImage *
lb_read_path (const char *path, const char *series, gboolean wants_labels, LbJob *job,
              GError **error)
{
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return lb_dicom_read_folder (path, series, wants_labels, job, error);

  LbImage *image = read_file (path, wants_labels, job, error);
  if (image == NULL)
    lb_blame_reading (error, path);
  return image;
}

LbImage *
lb_read_bytes (GBytes *bytes, gboolean wants_labels, GError **error)
{
  return read_content (bytes, NULL, wants_labels, NULL, error);
}

LbImage *
lb_read_image (const char *path, const char *series, LbJob *job, GError **error)
{
  return lb_read_path (path, series, FALSE, job, error);
}

LbImage *
lb_decode_image (GBytes *bytes, GError **error)
{
  return lb_read_bytes (bytes, FALSE, error);
}

/**
 * lb_image_load:
 * @path: (type filename): an image file, or a folder that holds a DICOM series
 * @error: where to put a failure
 *
 * Reads an image, telling its format by its content. Samples keep their type.
 *
 * Returns: (transfer full): the image
 */
LbImage *
lb_image_load (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);
  return lb_read_image (path, NULL, NULL, error);
}

static const LbFormat *
sniff_file (const char *path)
{
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return NULL;
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return NULL;

  guint8 start[LB_SNIFF_SIZE];
  gssize size = read (fd, start, sizeof start);
  close (fd);
  return size > 0 ? lb_format_for_content (start, size) : NULL;
}

gboolean
lb_looks_like_image (const char *path)
{
  return sniff_file (path) != NULL;
}

gboolean
lb_looks_like_dicom (const char *path)
{
  return sniff_file (path) == &lb_format_dicom;
}
