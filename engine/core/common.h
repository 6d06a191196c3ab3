/* What every file of the engine needs: GLib, gettext, errors and the limits. */
#pragma once

#include "project-names.h"

#include <glib/gi18n-lib.h>
#include <levelbrush/error.h>
#include <math.h>
#include <string.h>

#define LB_MAX_SIDE (1 << 20)
#define LB_MAX_CHANNELS 256
/* Over all slices and time points. Pixel indices therefore need gsize, not int. */
#define LB_MAX_PIXELS (G_GUINT64_CONSTANT (1) << 32)

#define LB_CEIL_DIV(a, b) (((a) + (b) -1) / (b))

/* Sets an LB_ERROR and returns FALSE. */
gboolean lb_fail (GError **error, LbError code, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* For tasks that ran side by side: takes their @errors, and passes on the first. TRUE if all are
 * NULL. */
gboolean lb_propagate_first_error (GError **error, GError **errors, int count);

/* For programs: sets the locale and finds the catalogues, installed or in the build folder. */
void lb_init_translations (void);
