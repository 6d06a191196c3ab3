/* Shape-based interpolation: the signed distances of two drawn slices are blended. Both are first
 * moved onto a common centre, so an object that shifts further than its width does not vanish. */
#include "analysis/editor.h"

/* An object in one slice. */
typedef struct
{
  LbFloatBox distances; /* to the outline, positive inside */
  double centre[3];
} Section;

static void
clear_section (Section *section)
{
  lb_float_box_clear (&section->distances);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Section, clear_section)

static LbBox
slice_of (LbBox box, int axis, int index)
{
  int start[] = { box.x, box.y, box.z }, size[] = { box.width, box.height, box.depth };
  start[axis] = index;
  size[axis] = 1;
  return (LbBox){ start[0], start[1], start[2], size[0], size[1], size[2] };
}

static Section
read_section (const LbTileMap *labels, LbLabel label, LbBox box, const double steps[3])
{
  Section section = { lb_float_box_new (box, NULL, 0, 0) };
  g_auto (LbFloatBox) outside = lb_float_box_new (box, NULL, 0, INFINITY);
  if (outside.values == NULL)
    lb_float_box_clear (&section.distances);
  if (section.distances.values == NULL)
    return section;

  float *inside = section.distances.values;
  double count = 0;
  gsize i = 0;
  for (int z = box.z; z < box.z + box.depth; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++, i++)
        if (lb_tile_map_get (labels, x, y, z).label == label)
          {
            inside[i] = INFINITY;
            outside.values[i] = 0;
            section.centre[0] += x;
            section.centre[1] += y;
            section.centre[2] += z;
            count++;
          }
  for (int a = 0; a < 3; a++)
    section.centre[a] /= count;

  lb_float_box_distance (&section.distances, steps);
  lb_float_box_distance (&outside, steps);
  /* A slice that the object fills has no outline to measure from. */
  float deepest = (float) (box.width * steps[0] + box.height * steps[1] + box.depth * steps[2]);
  for (i = 0; i < outside.count; i++)
    inside[i] = inside[i] > 0 ? fminf (inside[i], deepest) - 0.5f : 0.5f - outside.values[i];
  return section;
}

/* Adds @weight times the section, moved onto @centre, to @blend. Its border repeats. */
static void
add_section (LbFloatBox *blend, const Section *section, const double centre[3], float weight)
{
  int shift[3];
  for (int a = 0; a < 3; a++)
    shift[a] = (int) lround (section->centre[a] - centre[a]);

  LbBox to = blend->box, from = section->distances.box;
  float *value = blend->values;
  for (int z = to.z + shift[2]; z < to.z + to.depth + shift[2]; z++)
    for (int y = to.y + shift[1]; y < to.y + to.height + shift[1]; y++)
      for (int x = to.x + shift[0]; x < to.x + to.width + shift[0]; x++)
        {
          gsize i = lb_box_offset (from, CLAMP (x, from.x, from.x + from.width - 1),
                                   CLAMP (y, from.y, from.y + from.height - 1),
                                   CLAMP (z, from.z, from.z + from.depth - 1));
          *value++ += weight * section->distances.values[i];
        }
}

static void
fill_gap (LbEditor *editor, const LbTileMap *labels, const LbRegion *object, int axis, int first,
          int last)
{
  /* Wide enough that a section's distances are known wherever it is moved to. */
  LbBox box = object->box;
  int margin = MAX (MAX (box.width, box.height), box.depth) / 2 + 1;
  LbBox room = lb_box_surround (box, margin, (double[]){ 1, 1, 1 }, editor->box);
  g_auto (Section) from =
      read_section (labels, object->label, slice_of (room, axis, first), editor->steps);
  g_auto (Section) to =
      read_section (labels, object->label, slice_of (room, axis, last), editor->steps);

  for (int index = first + 1; from.distances.values && to.distances.values && index < last; index++)
    {
      double share = (double) (index - first) / (last - first), centre[3];
      for (int a = 0; a < 3; a++)
        centre[a] = from.centre[a] + share * (to.centre[a] - from.centre[a]);

      g_auto (LbFloatBox) blend = lb_float_box_new (slice_of (box, axis, index), NULL, 0, 0);
      add_section (&blend, &from, centre, (float) (1 - share));
      add_section (&blend, &to, centre, (float) share);
      g_autoptr (LbRegion) shape = lb_float_box_above (&blend, 0, object->label);
      lb_editor_claim (editor, shape);
    }
}

static void
interpolate_object (LbEditor *editor, const LbTileMap *labels, const LbRegion *object, int axis)
{
  LbBox box = object->box;
  int start = (int[]){ box.x, box.y, box.z }[axis];
  int size = (int[]){ box.width, box.height, box.depth }[axis];
  g_autofree guint8 *is_drawn = g_new0 (guint8, size);
  for (guint i = 0; i < object->runs->len; i++)
    {
      LbRun run = lb_region_runs (object)[i];
      int index = (int[]){ run.x, run.y, run.z }[axis];
      memset (is_drawn + index - start, 1, axis == 0 ? run.length : 1);
    }

  for (int previous = 0, index = 1; index < size; index++)
    if (is_drawn[index])
      {
        if (index > previous + 1)
          fill_gap (editor, labels, object, axis, start + previous, start + index);
        previous = index;
      }
}

LbTileMap *
lb_labels_interpolate (const LbTileMap *labels, const LbEditScope *scope, int axis)
{
  LbEditor editor = lb_editor_new (labels, scope);
  for (guint i = 0; i < editor.objects->len; i++)
    interpolate_object (&editor, labels, editor.objects->pdata[i], axis);
  return lb_editor_finish (&editor);
}
