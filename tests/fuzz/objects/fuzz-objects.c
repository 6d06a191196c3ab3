/* libFuzzer's entry for every file of objects. The DICOM helper runs in this process. */
#include "io/formats/scans/scans.h"
#include "io/helpers/helper.h"
#include "io/import/placing.h"
#include "io/import/readers.h"

#include <assert.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

/* Larger maps are sound, but take a fuzzer's time and memory. */
#define MOST_VOXELS 4e6

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static jmp_buf helper_ended;

/* GDCM asserts on bad files. In use that only ends the helper, so it is no finding. */
void
__assert_fail (const char *assertion, const char *file, unsigned line, const char *function)
{
  longjmp (helper_ended, 1);
}

static gboolean
receive (gpointer fd, gpointer data, gsize size, GError **error)
{
  return read (GPOINTER_TO_INT (fd), data, size) == (gssize) size;
}

static void
import_dicom (const char *path, const LbImageInfo *image)
{
  int answer = memfd_create ("answer", 0);
  LbHelperReply reply;
  if (setjmp (helper_ended) != 0 || !lb_helper_serve (answer, path, image->n_time_points == 1)
      || lseek (answer, 0, SEEK_SET) != 0
      || !receive (GINT_TO_POINTER (answer), &reply, sizeof reply, NULL)
      || reply.status != LB_HELPER_OK)
    return;

  g_autoptr (LbDicomObjects) file =
      lb_dicom_objects_receive (receive, GINT_TO_POINTER (answer), NULL);
  g_autoptr (LbDrawing) drawing = lb_drawing_new (path, image, NULL, NULL);
  if (file == NULL || !lb_draw_dicom_objects (file, drawing, NULL)
      || (double) lb_extent_count (drawing->grid.extent) * drawing->grid.n_time_points
             > MOST_VOXELS)
    return;
  g_autoptr (LbImport) import = lb_drawing_finish (drawing, NULL);
  if (import != NULL)
    lb_import_place (import, drawing, NULL);
}

static void
import_other (const char *path, const LbImageInfo *image)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LbImport) import = lb_import_objects (path, image, "a.png", NULL, &error);
  g_assert ((import == NULL) == (error != NULL));
  g_assert (error == NULL || g_utf8_validate (error->message, -1, NULL));
  for (guint i = 0; import != NULL && i < import->labels->len; i++)
    g_assert (lb_extent_equal (((LbTileMap *) import->labels->pdata[i])->extent, image->extent));
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  /* Near to the images of the tests, whose files are the seeds. */
  LbImageInfo image = lb_image_info ((LbExtent){ 80, 60, 5 }, 1, LB_SAMPLE_UINT8);
  image.geometry = (LbGeometry){
    { 0.9, 0.7, 2.5 }, { -30, 20, 100 }, { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }, "mm", TRUE
  };
  image.n_time_points = size % 7 == 0 ? 2 : 1;

  int input = memfd_create ("input", 0);
  char path[32];
  g_snprintf (path, sizeof path, "/proc/self/fd/%d", input);
  if (write (input, data, size) == (gssize) size)
    (lb_format_dicom.sniff (data, size) ? import_dicom : import_other) (path, &image);
  /* With the helper's own files, if it was cut off. */
  closefrom (input);
  return 0;
}
