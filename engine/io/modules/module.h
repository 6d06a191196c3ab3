/* The frame around a reader module. */
#pragma once

#include "io/format.h"
#include "io/modules/protocol.h"

/* Each module defines this. It calls lb_module_accept() and sends what follows, or returns FALSE
 * with the status set. Failing after that ends the module, which the engine takes for damage. */
gboolean lb_module_read (const char *path, gboolean wants_samples, LbModuleReply *reply);

/* Sets the status and returns FALSE. @detail may be NULL. */
gboolean lb_module_refuse (LbModuleReply *reply, LbModuleStatus status, const char *detail);
/* Refuses an image beyond the limits, or one of which the file can hold only @capacity bytes. */
gboolean lb_module_check (LbModuleReply *reply, double bytes, double capacity);
gboolean lb_module_accept (LbModuleReply *reply);
gboolean lb_module_send (gconstpointer data, gsize size);

/* Memory to g_free(), or NULL with the status set. */
gpointer lb_module_alloc (LbModuleReply *reply, gsize size);
/* Turns 64-bit integers, which no sample type holds, into doubles where they lie. */
void lb_module_widen (gpointer samples, gsize count, gboolean is_signed);
/* -1 for anything but a regular file. */
double lb_file_size (const char *path);

/* Answers for one path; FALSE if the module cannot go on. */
gboolean lb_module_serve (int fd, const char *path, gboolean wants_samples);
