/* The evidence on each node: whether it belongs with the object strokes. */
#pragma once

#include "ops/auto/graph.h"

#define LB_AUTO_FIRST_CUES 39 /* from the strokes alone */
#define LB_AUTO_CUES 64       /* with those from an earlier verdict */

typedef struct _LbAutoCues LbAutoCues;

/* The graph must outlive the cues, which first settle its marks. NULL where it has no object's. */
LbAutoCues *lb_auto_cues_new (LbAutoGraph *graph);
void lb_auto_cues_free (LbAutoCues *cues);

/* A round's cues come in groups, which threads may gather at the same time. The first round needs
 * the strokes alone; a later one learns from a verdict, the log odds of each node. */
#define LB_AUTO_GROUPS 6
void lb_auto_cues_gather (const LbAutoCues *cues, int group);
void lb_auto_cues_set_verdict (LbAutoCues *cues, const float *verdict);
void lb_auto_cues_revise (const LbAutoCues *cues, int group);

/* Gives each node the stroke that reaches it over the fewest edges and the widest way. */
void lb_auto_cues_find_owners (const LbAutoCues *cues, const float *verdict, gint32 *owner);

/* A row of nodes for each cue. */
const float *lb_auto_cues_get_table (const LbAutoCues *cues);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbAutoCues, lb_auto_cues_free)
