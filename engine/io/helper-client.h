/* The engine's side of a reader helper; helpers/protocol.h says what passes between them. */
#pragma once

#include "io/format.h"
#include "io/helpers/protocol.h"

typedef struct _LbHelper LbHelper;

/* Starts the helper @name on the NULL-terminated @paths. Errors call the format @title. */
LbHelper *lb_helper_start (const char *name, const char *title, const char *const *paths,
                           gboolean wants_samples, LbJob *job, GError **error);
/* The same for the samples of one source, which may be in memory only. */
LbHelper *lb_helper_start_source (const char *name, const char *title, const LbSource *source,
                                  GError **error);
/* For a helper with a protocol of its own. */
LbHelper *lb_helper_start_program (const char *const *arguments, const char *title, LbJob *job,
                                   GError **error);
/* For one that goes on answering what lb_helper_ask() puts on its standard input. */
LbHelper *lb_helper_start_server (const char *const *arguments, const char *title, GError **error);
gboolean lb_helper_ask (LbHelper *self, gconstpointer request, gsize size, GError **error);
void lb_helper_stop (LbHelper *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbHelper, lb_helper_stop)

/* The next file's reply. If the file was refused, the status says why, and @error too. */
gboolean lb_helper_next (LbHelper *self, LbHelperReply *reply, GError **error);
gboolean lb_helper_receive (LbHelper *self, gpointer to, gsize size, GError **error);
/* Whether it has stopped answering, so that further files need another. */
gboolean lb_helper_has_ended (LbHelper *self);

/* All of that for a format with one image to a file. */
LbImage *lb_helper_read_image (const char *name, const char *title, const LbSource *source,
                               GError **error);
gboolean lb_helper_describe_image (const char *name, const char *title, const LbSource *source,
                                   LbImageInfo *info, GError **error);

/* The helper's program, installed or in the build folder; NULL where there is none. */
char *lb_helper_find (const char *name);
char *lb_helper_require (const char *name, const char *title, GError **error);
