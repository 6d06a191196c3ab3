/* The cheapest way to pair rows with columns, where each has few partners to choose from. */
#pragma once

#include "core/memory.h"

typedef struct
{
  guint row, column;
  double cost;
  gboolean is_chosen;
} LbPairing;

/* Chooses among @pairings, which come by rising row, so that no row or column is used twice and the
 * sum of the costs is least. Staying alone costs nothing, so only negative costs are ever chosen.
 */
gboolean lb_assign (LbPairing *pairings, guint count, guint n_rows, guint n_columns,
                    GError **error);
