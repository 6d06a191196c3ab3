/* Disjoint sets, as an array of each member's parent. A set's root is its own parent. */
#pragma once

#include "core/common.h"

/* It halves the path on its way. */
static inline guint
lb_sets_find_root (guint *parents, guint member)
{
  while (parents[member] != member)
    member = parents[member] = parents[parents[member]];
  return member;
}
