#include "io/helpers/helper.h"

#include <sys/resource.h>

int
main (int argc, char **argv)
{
  if (argc != 3 || !g_str_equal (argv[1], LB_VERSION))
    {
      g_printerr ("This program reads images for Levelbrush " LB_VERSION ", which starts it.\n");
      return 2;
    }

  /* A library that aborts on a bad file must not leave a patient's data in a core dump. */
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });

  g_autofree char *path = NULL;
  size_t capacity = 0;
  while (getdelim (&path, &capacity, '\0', stdin) > 0)
    if (!lb_helper_serve (LB_HELPER_REPLY_FD, path, g_str_equal (argv[2], "samples")))
      return 1;
  return 0;
}
