#include "application.h"
#include "core/common.h"

int
main (int argc, char **argv)
{
  lb_init_translations ();

  g_autoptr (GApplication) application = lb_application_new ();
  return g_application_run (application, argc, argv);
}
