/* libFuzzer's entry: for the readers in the engine or, linked with a helper, for that one. */
#include "io/formats/scans/scans.h"
#include "io/helpers/helper.h"

#include <assert.h>
#include <fcntl.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

#ifdef FUZZ_MODULE
static jmp_buf module_ended;

/* GDCM asserts on bad files. In use that only ends the helper, so it is no finding. */
void
__assert_fail (const char *assertion, const char *file, unsigned line, const char *function)
{
  longjmp (module_ended, 1);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  if (lb_format_for_content (data, size) != &FUZZ_MODULE)
    return 0;

  int input = memfd_create ("input", 0), output = open ("/dev/null", O_WRONLY);
  char path[32];
  g_snprintf (path, sizeof path, "/dev/fd/%d", input);
  if (write (input, data, size) == (gssize) size && setjmp (module_ended) == 0)
    lb_helper_serve (output, path, TRUE);
  /* With the helper's own files, if it was cut off. */
  closefrom (input);
  return 0;
}
#else
/* By a path, so that the list of series is tried too, and with a job, for the warnings. */
int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  int input = memfd_create ("input", 0);
  char path[32];
  g_snprintf (path, sizeof path, "/dev/fd/%d", input);
  g_assert (write (input, data, size) == (gssize) size);

  g_autoptr (LbJob) job = lb_job_new (lb_device_find ("cpu", NULL));
  g_autoptr (GPtrArray) list = lb_list_series (path, job, NULL);
  const LbSeries *last = list ? list->pdata[list->len - 1] : NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (LbImage) image =
      (size % 2 ? lb_read_labels : lb_read_image) (path, last ? last->id : NULL, job, &error);
  g_autoptr (LbSlide) slide = NULL;
  lb_open_slide (path, NULL, &slide, job, NULL);
  for (int level = 0; slide != NULL && level <= lb_slide_get_pyramid (slide)->n_levels; level++)
    {
      const LbPyramid *pyramid = lb_slide_get_pyramid (slide);
      LbExtent whole = pyramid->info.extent;
      LbBox corner =
          lb_box_grow ((LbBox){ whole.width - 1, whole.height - 1, 0, 1, 1, 1 }, 99, whole);
      g_autoptr (LbImage) part =
          lb_slide_read (slide, lb_pyramid_place (pyramid, corner, level), NULL, NULL);
    }
  g_assert ((image == NULL) == (error != NULL));
  g_assert (error == NULL || g_utf8_validate (error->message, -1, NULL));
  close (input);
  return 0;
}
#endif
