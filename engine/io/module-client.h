/* The engine's side of a reader module; modules/protocol.h says what passes between them. */
#pragma once

#include "io/format.h"
#include "io/modules/protocol.h"

typedef struct _LbModule LbModule;

/* Starts the module @name on the NULL-terminated @paths. Errors call the format @title. */
LbModule *lb_module_start (const char *name, const char *title, const char *const *paths,
                           gboolean wants_samples, LbJob *job, GError **error);
/* The same for the samples of one source, which may be in memory only. */
LbModule *lb_module_start_source (const char *name, const char *title, const LbSource *source,
                                  GError **error);
void lb_module_stop (LbModule *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbModule, lb_module_stop)

/* The next file's reply. If the file was refused, the status says why, and @error too. */
gboolean lb_module_next (LbModule *self, LbModuleReply *reply, GError **error);
gboolean lb_module_receive (LbModule *self, gpointer to, gsize size, GError **error);
/* Whether it has stopped answering, so that further files need another. */
gboolean lb_module_has_ended (LbModule *self);

/* All of that for a format with one image to a file. */
LbImage *lb_module_read_image (const char *name, const char *title, const LbSource *source,
                               GError **error);

/* The module's program, installed or in the build folder; NULL where there is none. */
char *lb_module_find (const char *name);
