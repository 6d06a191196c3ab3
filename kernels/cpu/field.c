/* A task is a row of the area. The border is done apart, which leaves a loop that vectorises. */
TASK_KERNEL (find_edges, EdgeParams, IN (float, field), OUT (float, edges))
{
  y += p.area.y;
  z += p.area.z;
  Neighbours rows = neighbours_of (field, p.source, y, z);
  float *out = edges + sample_index (p.target, 1, p.area.x, y, z);
  int first = p.area.x - p.source.x, last = first + p.area.width - 1;

  INDEPENDENT
  for (int column = first + 1; column < last; column++)
    out[column - first] = edge_indicator (rows, column - 1, column, column + 1);

  int border = p.source.width - 1;
  out[0] = edge_indicator (rows, max (first - 1, 0), first, min (first + 1, border));
  out[last - first] = edge_indicator (rows, max (last - 1, 0), last, min (last + 1, border));
}
