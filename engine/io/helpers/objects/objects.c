/* Reads and writes DICOM SEG and RTSTRUCT. io/dicom-objects.h says what passes to the engine. */
#include "io/helpers/objects/reading.h"
#include "io/helpers/objects/writing.h"

#include <sys/mman.h>
#include <unistd.h>

/* What GDCM takes to hold a frame or a contour, and one of its points as text. */
#define SHAPE_BYTES 8192
#define POINT_BYTES 160

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FILE, fclose)

static gboolean
accept_file (LbHelperReply *reply)
{
  reply->info = lb_image_info ((LbExtent){ 1, 1, 1 }, 1, LB_SAMPLE_UINT8); /* there is no image */
  return lb_helper_accept (reply);
}

static gboolean
send_to_engine (gpointer unused, gpointer data, gsize size, GError **error)
{
  return lb_helper_send (data, size);
}

static gboolean
read_objects (const char *path, gboolean wants_objects, LbHelperReply *reply)
{
  gboolean is_truncated;
  g_autoptr (LbGdcmFile) file = lb_gdcm_open (path, wants_objects, &is_truncated);
  if (file == NULL)
    return lb_helper_refuse (reply, is_truncated ? LB_HELPER_TRUNCATED : LB_HELPER_DAMAGED, NULL);

  g_autoptr (LbDicomObjects) objects = lb_dicom_objects_new ();
  g_autoptr (GHashTable) segments = g_hash_table_new (NULL, NULL);
  LbDicomReading reading = { file, lb_gdcm_root (file), lb_file_size (path), objects, segments,
                             reply };
  g_autofree char *kind = lb_dicom_text (reading.root, DCM_SOP_CLASS_UID);
  gboolean is_read = !wants_objects                              ? lb_read_identity (&reading)
                     : g_str_equal (kind, LB_RTSTRUCT_CLASS_UID) ? lb_read_rtstruct (&reading)
                                                                 : lb_read_seg (&reading);
  return is_read && accept_file (reply)
         && lb_dicom_objects_send (objects, send_to_engine, NULL, NULL);
}

static gboolean
receive_from_file (gpointer file, gpointer data, gsize size, GError **error)
{
  return fread (data, 1, size, file) == size;
}

static gboolean
write_objects (const char *request_path, LbHelperReply *reply)
{
  g_autoptr (FILE) request = fopen (request_path, "rbe");
  g_autoptr (LbDicomObjects) objects =
      request ? lb_dicom_objects_receive (receive_from_file, request, NULL) : NULL;
  if (objects == NULL
      || !lb_memory_check ((double) SHAPE_BYTES * (objects->shapes->len + objects->segments->len)
                               + (double) POINT_BYTES * objects->points->len,
                           NULL))
    return lb_helper_refuse (reply, LB_HELPER_NO_MEMORY, NULL);

  gboolean is_seg = !objects->header.has_contours;
  g_autoptr (LbGdcmItem) root = lb_gdcm_create ();
  (is_seg ? lb_put_seg : lb_put_rtstruct) (root, objects);
  if (!lb_put_identity (root, objects))
    return FALSE;

  /* With explicit VRs, a contour's points could take no more than 64 kB. */
  int fd = memfd_create ("levelbrush", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/dev/fd/%d", fd);
  g_autoptr (GMappedFile) written =
      lb_gdcm_write (root, is_seg, path) ? g_mapped_file_new_from_fd (fd, FALSE, NULL) : NULL;
  close (fd);
  if (written == NULL)
    return lb_helper_refuse (reply, LB_HELPER_NO_MEMORY, NULL);

  gsize length = g_mapped_file_get_length (written);
  guint64 size = length + (is_seg ? lb_measure_seg_pixels (objects) : 0);
  return accept_file (reply) && lb_helper_send (&size, sizeof size)
         && lb_helper_send (g_mapped_file_get_contents (written), length)
         && (!is_seg || lb_send_seg_pixels (objects));
}

gboolean
lb_helper_read (const char *path, gboolean wants_samples, LbHelperReply *reply)
{
  if (g_str_equal (path, "/dev/fd/" G_STRINGIFY (LB_HELPER_CONTENT_FD)))
    return write_objects (path, reply);
  return read_objects (path, wants_samples, reply);
}
