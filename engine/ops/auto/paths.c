#include "ops/auto/paths.h"

#include <math.h>
#include <string.h>

/* A key that is never negative, above its node: such floats sort as their bits do. */
typedef guint64 Entry;

typedef struct
{
  Entry *entries;
  int count;
} Heap;

static inline void
heap_push (Heap *heap, float key, int node)
{
  guint32 bits;
  Entry entry;
  int at = heap->count++;

  memcpy (&bits, &key, sizeof bits);
  entry = (Entry) bits << 32 | (guint32) node;
  for (; at > 0 && heap->entries[(at - 1) / 2] > entry; at = (at - 1) / 2)
    heap->entries[at] = heap->entries[(at - 1) / 2];
  heap->entries[at] = entry;
}

static inline int
heap_pop (Heap *heap)
{
  Entry top = heap->entries[0], last = heap->entries[--heap->count];
  int at = 0;

  for (int child = 1; child < heap->count; child = 2 * at + 1)
    {
      child += heap->entries[child + 1] < heap->entries[child];
      if (heap->entries[child] >= last)
        break;
      heap->entries[at] = heap->entries[child];
      at = child;
    }
  heap->entries[at] = last;
  return (int) (guint32) top;
}

void
lb_auto_find_paths (const LbAutoGraph *graph, const float *cost, LbAutoPathKind kind,
                    float *distance, int *origin, int *order)
{
  g_autofree Entry *entries = g_new (Entry, graph->n_nodes + graph->n_edges);
  g_autofree guint8 *done = g_new0 (guint8, graph->n_nodes);
  Heap heap = { entries, 0 };

  for (int i = 0; i < graph->n_nodes; i++)
    {
      if (origin != NULL)
        origin[i] = i;
      if (distance[i] < LB_AUTO_UNREACHED)
        heap_push (&heap, distance[i], i);
    }
  while (heap.count > 0)
    {
      int node = heap_pop (&heap);

      if (done[node])
        continue;
      done[node] = TRUE;
      if (order != NULL)
        *order++ = node;
      LB_AUTO_FOR_EDGES (graph, node, edge)
        {
          int other = graph->to[edge];
          /* The small share of the sum breaks ties by the nearer source. */
          float through = kind == LB_AUTO_PATH_SUM ? distance[node] + cost[edge]
                                                   : MAX (distance[node], cost[edge]) + 1e-4F;

          if (through < distance[other])
            {
              distance[other] = through;
              if (origin != NULL)
                origin[other] = origin[node];
              heap_push (&heap, through, other);
            }
        }
    }
  /* The order holds every node, also where there is no source or no way from one. */
  for (int i = 0; order != NULL && i < graph->n_nodes; i++)
    if (!done[i])
      *order++ = i;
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
  g_autofree guint8 *inside = g_new0 (guint8, graph->n_nodes);

  for (int rank = 0; rank < graph->n_nodes; rank++)
    {
      int node = order[rank];
      Outline *outline = &outlines[owner[node]];

      inside[node] = TRUE;
      /* The border is no edge, yet objects are cut by it: it counts against an outline by half. */
      outline->area += graph->nodes[node].border / 2;
      LB_AUTO_FOR_EDGES (graph, node, edge)
        {
          int other = graph->to[edge];
          Outline *changed = inside[other] ? &outlines[owner[other]] : outline;
          float area = inside[other] ? -graph->contact[edge] : graph->contact[edge];

          changed->area += area;
          changed->strength += area * strength[edge];
        }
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
