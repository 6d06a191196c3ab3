#include "io/helpers/helper.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static int reply_fd;
static gboolean has_accepted;

gboolean
lb_helper_send (gconstpointer data, gsize size)
{
  for (gsize sent = 0; sent < size;)
    {
      gssize count = write (reply_fd, (const guint8 *) data + sent, size - sent);
      if (count < 0 && errno != EINTR)
        return FALSE;
      sent += MAX (count, 0);
    }
  return TRUE;
}

gboolean
lb_helper_refuse (LbHelperReply *reply, LbHelperStatus status, const char *detail)
{
  reply->status = status;
  g_strlcpy (reply->detail, detail ? detail : "", sizeof reply->detail);
  return FALSE;
}

gboolean
lb_helper_check (LbHelperReply *reply, double bytes, double capacity)
{
  if (!lb_image_info_check (&reply->info, NULL))
    return lb_helper_refuse (reply, LB_HELPER_BEYOND_LIMITS, NULL);
  return bytes <= capacity || lb_helper_refuse (reply, LB_HELPER_TRUNCATED, NULL);
}

gboolean
lb_helper_accept (LbHelperReply *reply)
{
  has_accepted = TRUE;
  reply->status = LB_HELPER_OK;
  return lb_helper_send (reply, sizeof *reply);
}

gpointer
lb_helper_alloc (LbHelperReply *reply, gsize size)
{
  gpointer memory = g_try_malloc0 (MAX (size, 1));
  if (memory == NULL)
    lb_helper_refuse (reply, LB_HELPER_NO_MEMORY, NULL);
  return memory;
}

void
lb_helper_widen (gpointer samples, gsize count, gboolean is_signed)
{
  union
  {
    guint64 whole;
    double real;
  } *values = samples;
  for (gsize i = 0; i < count; i++)
    values[i].real = is_signed ? (double) (gint64) values[i].whole : (double) values[i].whole;
}

double
lb_file_size (const char *path)
{
  struct stat status;
  return stat (path, &status) == 0 && S_ISREG (status.st_mode) ? (double) status.st_size : -1;
}

gboolean
lb_helper_serve (int fd, const char *path, gboolean wants_samples)
{
  LbHelperReply reply = { .status = LB_HELPER_DAMAGED, .rescale = { 1, 0 } };
  reply_fd = fd;
  has_accepted = FALSE;
  return lb_helper_read (path, wants_samples, &reply)
         || (!has_accepted && lb_helper_send (&reply, sizeof reply));
}
