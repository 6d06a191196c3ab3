/* The table is derived, not typed in. Each face's part of the surface depends on that face's
 * corners alone, so neighbouring cubes agree and the surface has no cracks. */
#include "analysis/cube-cases.h"

#define N_EDGES 24
#define NO_EDGE (-1)

static int
edge_between (int corner, int other)
{
  return 3 * (corner & other) + g_bit_nth_lsf (corner ^ other, -1);
}

/* Walks round a face, and links the edge where it enters the object to the one where it leaves.
 * Two corners that are inside across a diagonal stay apart. */
static void
link_face (int inside, int axis, int side, int next[N_EDGES])
{
  int base = side << axis;
  int u = 1 << (axis + (side ? 1 : 2)) % 3, v = 1 << (axis + (side ? 2 : 1)) % 3;
  int corners[] = { base, base | u, base | u | v, base | v };
  for (int i = 0; i < 4; i++)
    {
      int last = (i + 1) % 4;
      if (inside >> corners[i] & 1 || !(inside >> corners[last] & 1))
        continue;
      int entry = edge_between (corners[i], corners[last]);
      while (inside >> corners[(last + 1) % 4] & 1)
        last = (last + 1) % 4;
      next[entry] = edge_between (corners[last], corners[(last + 1) % 4]);
    }
}

static gboolean
share_face (int a, int b)
{
  for (int axis = 0; axis < 3; axis++)
    if (axis != a % 3 && axis != b % 3 && ((a / 3 ^ b / 3) >> axis & 1) == 0)
      return TRUE;
  return FALSE;
}

/* A diagonal that lay in a face could be drawn by the cube beyond it too. */
static gboolean
can_fan_from (const int *loop, int length, int apex)
{
  for (int i = 2; i < length - 1; i++)
    if (share_face (loop[apex], loop[(apex + i) % length]))
      return FALSE;
  return TRUE;
}

static void
add_loop (LbCubeCase *cube, const int *loop, int length)
{
  int apex = 0;
  while (apex < length - 1 && !can_fan_from (loop, length, apex))
    apex++;
  for (int i = 1; i < length - 1; i++)
    {
      guint8 *edges = cube->edges[cube->n_triangles++];
      edges[0] = loop[apex];
      edges[1] = loop[(apex + i) % length];
      edges[2] = loop[(apex + i + 1) % length];
    }
}

static LbCubeCase
derive_case (int inside)
{
  int next[N_EDGES];
  for (int edge = 0; edge < N_EDGES; edge++)
    next[edge] = NO_EDGE;
  for (int face = 0; face < 6; face++)
    link_face (inside, face / 2, face % 2, next);

  LbCubeCase cube = { 0 };
  for (int first = 0; first < N_EDGES; first++)
    {
      int loop[12], length = 0;
      for (int edge = first; next[edge] != NO_EDGE; length++)
        {
          loop[length] = edge;
          edge = next[edge];
          next[loop[length]] = NO_EDGE;
        }
      add_loop (&cube, loop, length);
    }
  return cube;
}

const LbCubeCase *
lb_cube_cases (void)
{
  static LbCubeCase cases[256];
  static gsize ready;
  if (g_once_init_enter (&ready))
    {
      for (int inside = 0; inside < 256; inside++)
        cases[inside] = derive_case (inside);
      g_once_init_leave (&ready, 1);
    }
  return cases;
}
