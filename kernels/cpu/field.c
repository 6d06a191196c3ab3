/* A task is a row of the target. The usual pixels go first, in loops that vectorise. */
TASK_KERNEL (make_grey, GreyParams, IN (u8, source), OUT (float, field))
{
  int width = p.target.width, has_unusual = 0;
  float *row = field + ((size_t) z * p.target.height + y) * width;
  y += p.target.y;
  z += p.target.z;
  size_t start = sample_index (p.source, p.channels, p.target.x, y, z);

  if (p.is_color)
    WITH_SAMPLE_TYPE (p.type,
                      for (ptrdiff_t i = 0; i < width; i++) row[i] = SCALED (LUMA (start + 3 * i)));
  else if (p.channels == 1)
    WITH_SAMPLE_TYPE (p.type,
                      for (int i = 0; i < width; i++) row[i] = SCALED (CENTRED (start + i)));
  else
    for (int i = 0; i < width; i++)
      row[i] = plain_grey (source, p, p.target.x + i, y, z);

  for (int i = 0; i < width; i++)
    has_unusual |= !(fabsf (row[i]) <= FIELD_LIMIT);
  for (int i = 0; has_unusual && i < width; i++)
    if (!(fabsf (row[i]) <= FIELD_LIMIT))
      row[i] = finite_grey (source, p, p.target.x + i, y, z);
}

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
