/* The network, as a job is allowed it: see lb_job_set_network_use(). */
#pragma once

#include "network/network.h"
#include "ops/job.h"

/* Quick. Sets @name, for g_free(), to that of the network that @use allows, or to NULL. */
gboolean lb_choose_network (LbNetworkUse use, char **name, GError **error);

/* Sets @network to one on the job's device, or to NULL where the work is to do without. The first
 * takes LB_NETWORK_DEFAULT for off, and the second for auto. */
gboolean lb_job_open_network (LbJob *self, LbNetwork **network, GError **error);
gboolean lb_job_prefer_network (LbJob *self, LbNetwork **network, GError **error);
/* The name of the one that the job has opened, or NULL. */
const char *lb_job_get_network_name (LbJob *self);

/* Takes @cause, for which the network failed. Unless the network was demanded or the job is
 * cancelled, that is only a warning, and the work goes on without it. */
gboolean lb_job_do_without_network (LbJob *self, GError *cause, GError **error);

/* lb_job_expect() for encoding that many views, if the job is to use the network. */
void lb_job_expect_views (LbJob *self, double count);
