/* libFuzzer's entry: for the readers in the engine or, linked with a module, for that one. */
#include "io/modules/module.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

#ifdef FUZZ_MODULE
int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  if (lb_format_for_content (data, size) != &FUZZ_MODULE)
    return 0;

  int input = memfd_create ("input", 0), output = open ("/dev/null", O_WRONLY);
  g_autofree char *path = g_strdup_printf ("/dev/fd/%d", input);
  if (write (input, data, size) == (gssize) size)
    lb_module_serve (output, path, TRUE);
  close (input);
  close (output);
  return 0;
}
#else
int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (LbImage) image =
      size % 2 ? lb_decode_label_image (bytes, &error) : lb_decode_image (bytes, &error);
  g_assert ((image == NULL) == (error != NULL));
  g_assert (error == NULL || g_utf8_validate (error->message, -1, NULL));
  return 0;
}
#endif
