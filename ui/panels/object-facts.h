/* What the object list says of a scan's objects besides their size. It is measured on another
 * thread, and only while the list shows.
 *
 * Signal: "changed" () */
#pragma once

#include "analysis/diameters.h"
#include "window-state.h"

typedef struct
{
  double mean; /* of the unfiltered values; NaN where a pixel has several */
  LbDiameters diameters;
} LbFacts;

#define LB_TYPE_OBJECT_FACTS (lb_object_facts_get_type ())
G_DECLARE_FINAL_TYPE (LbObjectFacts, lb_object_facts, LB, OBJECT_FACTS, GObject)

LbObjectFacts *lb_object_facts_new (LbWindowState *state);
LbWindowState *lb_object_facts_get_state (LbObjectFacts *self);
void lb_object_facts_set_wanted (LbObjectFacts *self, gboolean is_wanted);
/* NULL until they are known for the labels as they are now. */
const LbFacts *lb_object_facts_get (LbObjectFacts *self, LbLabel label);
