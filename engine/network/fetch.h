/* Downloads the network into the model hub's cache. Nothing but the requests is sent. */
#pragma once

#include "network/hub.h"

/* Called on the fetching thread, with the bytes that are here and those of the whole. */
typedef void (*LbFetchProgress) (guint64 done, guint64 total, gpointer data);

/* Whether the user has forbidden downloads. */
gboolean lb_hub_is_offline (void);

/* Blocks until each file of @model, usually &lb_default_network, is here with the right checksum.
 * Replaces a damaged one, and resumes where an earlier try stopped. @progress may be NULL. */
gboolean lb_hub_fetch (const LbHubModel *model, LbFetchProgress progress, gpointer data,
                       GCancellable *cancellable, GError **error);
