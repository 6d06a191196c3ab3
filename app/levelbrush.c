#include "application.h"
#include "core/common.h"
#include "ops/job.h"

#include <stdlib.h>

/* Enough for a driver to finish compiling kernels, which cannot be cancelled. */
#define PATIENCE_AT_EXIT (45 * G_TIME_SPAN_SECOND)

int
main (int argc, char **argv)
{
  lb_init_translations ();

  g_autoptr (GApplication) application = lb_application_new ();
  int status = g_application_run (application, argc, argv);

  /* exit() takes the drivers apart, which would crash a thread that is still inside one. */
  if (!lb_job_end_all (PATIENCE_AT_EXIT))
    _Exit (status);
  return status;
}
