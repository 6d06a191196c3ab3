#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define LB_PUBLIC __attribute__ ((visibility ("default")))

/**
 * LbError:
 * @LB_ERROR_INVALID: an argument, or the way two of them combine, makes no sense
 * @LB_ERROR_FORMAT: a file is damaged, or of a kind that cannot be read or written
 * @LB_ERROR_TOO_LARGE: the data exceeds a limit, or this computer's memory
 * @LB_ERROR_NO_DEVICE: the device that was asked for does not exist
 * @LB_ERROR_DEVICE: a device failed
 * @LB_ERROR_DEVICE_MEMORY: the work does not fit in the device's memory
 * @LB_ERROR_UNSTABLE: a computation turned non-finite
 *
 * Failures of the file system, and cancelling, come as #G_IO_ERROR.
 */
typedef enum
{
  LB_ERROR_INVALID,
  LB_ERROR_FORMAT,
  LB_ERROR_TOO_LARGE,
  LB_ERROR_NO_DEVICE,
  LB_ERROR_DEVICE,
  LB_ERROR_DEVICE_MEMORY,
  LB_ERROR_UNSTABLE,
} LbError;

#define LB_ERROR (lb_error_quark ())

LB_PUBLIC GQuark lb_error_quark (void);

G_END_DECLS
