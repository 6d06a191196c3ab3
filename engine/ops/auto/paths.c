#include "ops/auto/paths.h"

#include <math.h>
#include <string.h>

/* A key that is never negative, above its node: such floats sort as their bits do. */
typedef guint64 Entry;

/* Each entry has four children, and three that are larger than any follow the last. */
typedef struct
{
  Entry *entries;
  int count;
} Heap;

#define NO_ENTRY G_MAXUINT64

static inline Entry
make_entry (float key, int node)
{
  guint32 bits;

  memcpy (&bits, &key, sizeof bits);
  return (Entry) bits << 32 | (guint32) node;
}

static inline void
heap_raise (Heap *heap, int at, Entry entry)
{
  for (; at > 0 && heap->entries[(at - 1) / 4] > entry; at = (at - 1) / 4)
    heap->entries[at] = heap->entries[(at - 1) / 4];
  heap->entries[at] = entry;
}

static inline void
heap_push (Heap *heap, Entry entry)
{
  heap->entries[heap->count + 3] = NO_ENTRY;
  heap_raise (heap, heap->count++, entry);
}

/* The gap sinks all the way, which takes no guesses, and the last entry rises from there. */
static inline int
heap_pop (Heap *heap)
{
  Entry *entries = heap->entries, top = entries[0], last = entries[--heap->count];
  int at = 0;

  entries[heap->count] = NO_ENTRY;
  for (int first = 1; first < heap->count; first = 4 * at + 1)
    {
      Entry a = entries[first], b = entries[first + 1], c = entries[first + 2],
            d = entries[first + 3];
      Entry left = MIN (a, b), right = MIN (c, d);
      int is_right = right < left;

      entries[at] = MIN (left, right);
      at = first + 2 * is_right + (((b < a) & ~is_right) | ((d < c) & is_right));
    }
  if (heap->count > 0)
    heap_raise (heap, at, last);
  return (int) (guint32) top;
}

typedef struct
{
  const LbAutoGraph *graph;
  const float *cost;
  LbAutoPathKind kind;
  float *distance;
  int *origin, *order;
  guint8 *is_done;
  Entry *nearer; /* room for a node's neighbours */
  Heap heap;
} Search;

G_ALWAYS_INLINE static inline void
settle_node (Search *search, int node)
{
  const LbAutoGraph *graph = search->graph;
  const float here = search->distance[node];
  int count = 0;

  search->is_done[node] = TRUE;
  if (search->order != NULL)
    *search->order++ = node;
  for (int edge = graph->first[node], end = graph->first[node + 1]; edge < end; edge++)
    {
      /* The small share of the sum breaks ties by the nearer source. */
      float through = search->kind == LB_AUTO_PATH_SUM ? here + search->cost[edge]
                                                       : MAX (here, search->cost[edge]) + 1e-4F;

      search->nearer[count] = make_entry (through, graph->to[edge]);
      count += through < search->distance[graph->to[edge]];
    }
  for (int i = 0; i < count; i++)
    {
      Entry entry = search->nearer[i];
      guint32 other = (guint32) entry, bits = (guint32) (entry >> 32);

      memcpy (&search->distance[other], &bits, sizeof bits);
      if (search->origin != NULL)
        search->origin[other] = search->origin[node];
      heap_push (&search->heap, entry);
    }
}

void
lb_auto_find_paths (const LbAutoGraph *graph, const float *cost, LbAutoPathKind kind,
                    float *distance, int *origin, int *order)
{
  gsize most = (gsize) graph->n_nodes + graph->n_edges + 4;
  g_autofree Entry *entries = g_new (Entry, most + graph->n_nodes);
  g_autofree guint8 *is_done = g_new0 (guint8, graph->n_nodes);
  Search search = {
    graph, cost, kind, distance, origin, order, is_done, entries + most, { entries }
  };

  entries[0] = entries[1] = entries[2] = NO_ENTRY;
  LB_AUTO_FOR_NODES (graph, i)
    {
      if (origin != NULL)
        origin[i] = i;
      if (distance[i] > 0 && distance[i] < LB_AUTO_UNREACHED)
        heap_push (&search.heap, make_entry (distance[i], i));
    }
  /* The nearest sources, which may be most nodes, need no heap. */
  LB_AUTO_FOR_NODES (graph, i)
    if (distance[i] == 0)
      settle_node (&search, i);
  while (search.heap.count > 0)
    {
      int node = heap_pop (&search.heap);
      if (!is_done[node])
        settle_node (&search, node);
    }
  /* The order holds every node, also where there is no source or no way from one. */
  for (int i = 0; order != NULL && i < graph->n_nodes; i++)
    if (!is_done[i])
      *search.order++ = i;
}

void
lb_auto_rate_outlines (const LbAutoGraph *graph, const int *order, const gint32 *owner,
                       const float *strength, float *without, float *with)
{
  typedef struct
  {
    double strength, area;
    float best, later;
    gboolean ended;
  } Outline;
  g_autofree Outline *outlines = g_new0 (Outline, graph->n_strokes + 1);
  g_autofree gint32 *inside = g_new0 (gint32, graph->n_nodes); /* 0, or 1 more than its owner */

  for (int rank = 0; rank < graph->n_nodes; rank++)
    {
      int node = order[rank];
      Outline *outline = &outlines[owner[node]];
      double own_area = 0, own_strength = 0;

      inside[node] = 1 + owner[node];
      /* The border is no edge, yet objects are cut by it: it counts against an outline by half. */
      own_area += graph->nodes[node].border / 2;
      LB_AUTO_FOR_EDGES (graph, node, edge)
        {
          int other = inside[graph->to[edge]];
          float area = graph->contact[edge] * (float) (1 - 2 * (other != 0));

          if (G_UNLIKELY ((other != 0) & (other != inside[node])))
            {
              outlines[other - 1].area += area;
              outlines[other - 1].strength += area * strength[edge];
              continue;
            }
          own_area += area;
          own_strength += area * strength[edge];
        }
      outline->area += own_area;
      outline->strength += own_strength;
      outline->ended |= graph->nodes[node].seed == LB_AUTO_BACKGROUND;
      if (graph->nodes[node].seed > 0)
        outline->best = 0;
      without[node] = outline->best;
      with[node] = outline->ended ? 0 : (float) (outline->strength / (outline->area + 2));
      outline->best = MAX (outline->best, with[node]);
    }
  for (int rank = graph->n_nodes; rank-- > 0;)
    {
      Outline *outline = &outlines[owner[order[rank]]];

      with[order[rank]] = outline->later = MAX (outline->later, with[order[rank]]);
    }
}

/* A radix sort of the floats' bits. */
void
lb_auto_sort (const float *values, int count, int *order)
{
  g_autofree Entry *storage = g_new (Entry, 2 * (gsize) count);
  Entry *from = storage, *to = storage + count;

  for (int i = 0; i < count; i++)
    {
      guint32 bits;

      memcpy (&bits, &values[i], sizeof bits);
      from[i] = (Entry) (bits >> 31 ? bits : bits ^ 0x7fffffff) << 32 | (guint32) i;
    }
  for (int shift = 32; shift < 64; shift += 8)
    {
      int starts[257] = { 0 };
      Entry *sorted = to;

      for (int i = 0; i < count; i++)
        starts[(from[i] >> shift & 255) + 1]++;
      for (int digit = 0; digit < 256; digit++)
        starts[digit + 1] += starts[digit];
      for (int i = 0; i < count; i++)
        to[starts[from[i] >> shift & 255]++] = from[i];
      to = from;
      from = sorted;
    }
  for (int i = 0; i < count; i++)
    order[i] = (int) (guint32) from[i];
}
