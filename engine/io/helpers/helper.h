/* The frame around a reader helper. */
#pragma once

#include "io/format.h"
#include "io/helpers/protocol.h"

/* Each helper defines this. It calls lb_helper_accept() and sends what follows, or returns FALSE
 * with the status set. Failing after that ends the helper, which the engine takes for damage. */
gboolean lb_helper_read (const char *path, gboolean wants_samples, LbHelperReply *reply);

/* Sets the status and returns FALSE. @detail may be NULL. */
gboolean lb_helper_refuse (LbHelperReply *reply, LbHelperStatus status, const char *detail);
/* Refuses an image beyond the limits, or one of which the file can hold only @capacity bytes. */
gboolean lb_helper_check (LbHelperReply *reply, double bytes, double capacity);
gboolean lb_helper_accept (LbHelperReply *reply);
gboolean lb_helper_send (gconstpointer data, gsize size);

/* Memory to g_free(), or NULL with the status set. */
gpointer lb_helper_alloc (LbHelperReply *reply, gsize size);
/* Turns 64-bit integers, which no sample type holds, into doubles where they lie. */
void lb_helper_widen (gpointer samples, gsize count, gboolean is_signed);
/* -1 for anything but a regular file. */
double lb_file_size (const char *path);

/* Answers for one path; FALSE if the helper cannot go on. */
gboolean lb_helper_serve (int fd, const char *path, gboolean wants_samples);
