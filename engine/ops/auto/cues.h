/* The evidence on each node: whether it belongs with the object strokes. */
#pragma once

#include "ops/auto/graph.h"

#define LB_AUTO_FIRST_CUES 39 /* from the strokes alone */
#define LB_AUTO_CUES 64       /* with those from an earlier verdict */

typedef struct _LbAutoCues LbAutoCues;

/* The graph must outlive the cues, which first settle its marks. NULL where it has no object's. */
LbAutoCues *lb_auto_cues_new (LbAutoGraph *graph);
void lb_auto_cues_free (LbAutoCues *cues);

/* Learns again from @verdict, the log odds of each node. */
void lb_auto_cues_revise (LbAutoCues *cues, const float *verdict);

/* Gives each node the stroke that reaches it over the fewest edges and the widest way. */
void lb_auto_cues_find_owners (const LbAutoCues *cues, const float *verdict, gint32 *owner);

/* A row of nodes for each cue. */
const float *lb_auto_cues_get_table (const LbAutoCues *cues);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoCues, lb_auto_cues_free)
