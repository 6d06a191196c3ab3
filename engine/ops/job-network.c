#include "ops/job-network.h"

#define NAME_KEY "lb-network-name"
/* What a GPU saves one core on a view of 512², and the views of a search. */
#define SECONDS_PER_VIEW 1.0
#define VIEWS_PER_SEARCH 8

gboolean
lb_choose_network (LbNetworkUse use, char **name, GError **error)
{
  *name = NULL;
  if (use != LB_NETWORK_AUTO && use != LB_NETWORK_ON)
    return TRUE;

  /* A folder that the user chose is never passed over in silence. */
  g_autoptr (LbNetworkLocation) location = lb_network_locate (NULL);
  g_autofree char *path = g_filename_display_name (location->path);
  if (location->is_present)
    *name = g_steal_pointer (&location->name);
  else if (location->is_chosen)
    return lb_fail (error, LB_ERROR_INVALID, _ ("There is no network in the chosen folder, %s."),
                    path);
  else if (use == LB_NETWORK_ON)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("The network’s weights are not in %s. “levelbrush-cli network --fetch” "
                       "downloads them."),
                    path);
  return TRUE;
}

static gboolean
choose_for_job (LbJob *job, LbNetworkUse usual, char **name, GError **error)
{
  LbNetworkUse use = lb_job_get_network_use (job);
  return lb_choose_network (use == LB_NETWORK_DEFAULT ? usual : use, name, error);
}

static gboolean
open_network (LbJob *job, LbNetworkUse usual, LbNetwork **network, GError **error)
{
  g_autofree char *name = NULL;
  *network = NULL;
  if (!choose_for_job (job, usual, &name, error))
    return FALSE;
  if (name == NULL)
    return TRUE;

  *network = lb_network_open (NULL, lb_job_get_device (job), lb_job_get_cancellable (job), error);
  if (*network != NULL)
    g_object_set_data_full (G_OBJECT (job), NAME_KEY, g_steal_pointer (&name), g_free);
  return *network != NULL;
}

static void
expect_views (LbJob *job, LbNetworkUse usual, double count)
{
  g_autofree char *name = NULL;

  if (lb_job_may_choose (job) && choose_for_job (job, usual, &name, NULL) && name != NULL)
    lb_job_expect (job, SECONDS_PER_VIEW * count);
}

void
lb_job_expect_views (LbJob *self, double count)
{
  expect_views (self, LB_NETWORK_OFF, count);
}

gboolean
lb_job_open_network (LbJob *self, LbNetwork **network, GError **error)
{
  return open_network (self, LB_NETWORK_OFF, network, error);
}

gboolean
lb_job_prefer_network (LbJob *self, LbNetwork **network, GError **error)
{
  expect_views (self, LB_NETWORK_AUTO, VIEWS_PER_SEARCH);
  return open_network (self, LB_NETWORK_AUTO, network, error);
}

const char *
lb_job_get_network_name (LbJob *self)
{
  return g_object_get_data (G_OBJECT (self), NAME_KEY);
}

gboolean
lb_job_do_without_network (LbJob *self, GError *cause, GError **error)
{
  if (lb_job_get_network_use (self) == LB_NETWORK_ON || !lb_job_check (self, NULL))
    {
      g_propagate_error (error, cause);
      return FALSE;
    }
  lb_job_warn (self, _ ("The network was not used: %s"), cause->message);
  g_error_free (cause);
  return TRUE;
}
