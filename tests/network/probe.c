/* Puts the network's private functions within reach of tests/support/network.py. */
#include "compute/backend.h"
#include "core/parallel.h"
#include "network/fetch.h"
#include "network/memory-bank.h"
#include "network/network-private.h"

/* clang-format off */
#define FUNCTIONS(X) \
  X (lb_parallel_set_threads) X (lb_network_locate) X (lb_network_location_free) X (lb_hub_fetch) \
  X (lb_network_open) X (lb_network_unref) X (lb_network_get_name) X (lb_network_get_device) \
  X (lb_network_encode) X (lb_network_find_encoding) X (lb_network_set_cache_budget) \
  X (lb_encoding_unref) X (lb_encoding_read_features) X (lb_encoding_prompt) \
  X (lb_prediction_stretch) X (lb_memory_bank_new) X (lb_memory_bank_free) \
  X (lb_memory_bank_add_mask) X (lb_memory_bank_follow) X (lb_memory_bank_rewind)
/* clang-format on */

#define EXPORT(name) LB_PUBLIC __typeof__ (name) *const probe_##name = name;
FUNCTIONS (EXPORT)

LB_PUBLIC const LbHubModel *const probe_default_network = &lb_default_network;

LB_PUBLIC gboolean lb_probe_is_gpu (LbDevice *device);

gboolean
lb_probe_is_gpu (LbDevice *device)
{
  return device->traits.is_gpu;
}

LB_PUBLIC int lb_probe_count_interrupted_blocks (LbNetwork *network);

int
lb_probe_count_interrupted_blocks (LbNetwork *network)
{
  return network->interrupted.progress.n_blocks;
}
