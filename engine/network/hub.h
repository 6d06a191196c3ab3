/* Where the network's files are: in a folder that the user chooses, or in the model hub's cache. */
#pragma once

#include "core/common.h"

#define LB_NETWORK_CONFIG_FILE "config.json"
#define LB_NETWORK_WEIGHTS_FILE "model.safetensors"

typedef struct
{
  char *name;            /* for projects and --json: the hub's, or else the folder's own */
  char *path;            /* the folder that holds the two files, or will once they are fetched */
  gboolean is_present;   /* both are there; only opening them shows that they are sound */
  gboolean is_chosen;    /* by the user, so that there is nothing to fetch */
  guint64 download_size; /* in bytes, of a whole download */
} LbNetworkLocation;

/* Chooses a folder for the whole process, or with NULL none. */
void lb_network_set_folder (const char *folder);
/* Quick, and never goes online. A NULL @folder means that one, or $LEVELBRUSH_NETWORK, or else the
 * cache. */
LbNetworkLocation *lb_network_locate (const char *folder);
void lb_network_location_free (LbNetworkLocation *self);

static inline gboolean
lb_network_can_download (const LbNetworkLocation *location)
{
  return !location->is_present && !location->is_chosen;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbNetworkLocation, lb_network_location_free)

/* A model at one revision, with what its files must be. */
typedef struct
{
  const char *name;
  const char *blob; /* its name in the cache, as the hub's own clients choose it */
  const char *sha256;
  guint64 size;
} LbHubFile;

typedef struct
{
  const char *repository, *revision;
  LbHubFile files[2];
} LbHubModel;

extern const LbHubModel lb_default_network;

/* The model's folder in the cache, which holds blobs/ and snapshots/. */
char *lb_hub_get_folder (const LbHubModel *model);
char *lb_hub_get_snapshot (const LbHubModel *model);
