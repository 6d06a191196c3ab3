/* libFuzzer's entry for the readers of config.json and of safetensors. Each input goes to both. */
#include "network/configuration.h"
#include "network/safetensors.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static void
check_outcome (gboolean succeeded, GError **error)
{
  g_assert (succeeded == (*error == NULL));
  g_assert (succeeded || g_utf8_validate ((*error)->message, -1, NULL));
  g_clear_error (error);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  int input = memfd_create ("input", 0);
  g_autofree char *path = g_strdup_printf ("/dev/fd/%d", input);
  if (write (input, data, size) != (gssize) size)
    g_assert_not_reached ();

  GError *error = NULL;
  LbNetworkConfig config;
  check_outcome (lb_network_config_read (&config, path, &error), &error);

  g_autoptr (LbSafetensors) file = lb_safetensors_open (path, &error);
  check_outcome (file != NULL, &error);
  for (char name[] = "a"; file != NULL && name[0] <= 'c'; name[0]++)
    {
      g_autofree float *values =
          lb_safetensors_read (file, name, (LbTensorShape){ { 2, 1, 3 } }, &error);
      check_outcome (values != NULL, &error);
      for (int i = 0; values != NULL && i < 6; i++)
        g_assert (isfinite (values[i]));
    }
  close (input);
  return 0;
}
