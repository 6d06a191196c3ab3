#include "cli/cli.h"

int
main (int argc, char **argv)
{
  lb_init_translations ();
  return cli_main (argc, argv);
}
