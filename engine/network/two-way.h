/* The decoder's transformer, in which a prompt's tokens and the image's cells attend to each other.
 * Each tensor holds one part for each of @count prompts. */
#pragma once

#include "network/configuration.h"
#include "network/loader.h"

typedef struct _LbTwoWay LbTwoWay;

/* For g_free(). */
LbTwoWay *lb_two_way_load (LbLoader *loader, const LbNetworkConfig *config);
/* Returns what @prompts' tokens have become, and replaces @cells. @places is the cells' positions.
 */
LbTensor *lb_two_way_run (const LbTwoWay *self, LbPass *pass, const LbTensor *prompts,
                          LbTensor **cells, const LbTensor *places, int count);
