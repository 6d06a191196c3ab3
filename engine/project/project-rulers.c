#include "project/project-rulers.h"

#include "core/json.h"

static const char *const planes[] = { "yz", "xz", "xy" };

void
lb_project_write_rulers (JsonObject *index, const LbSegmentation *segmentation)
{
  if (segmentation->rulers->len == 0)
    return;

  JsonArray *list = json_array_new ();
  for (guint i = 0; i < segmentation->rulers->len; i++)
    {
      const LbRuler *ruler = &g_array_index (segmentation->rulers, LbRuler, i);
      JsonObject *entry = json_object_new ();
      json_object_set_int_member (entry, "frame", ruler->time_point + 1);
      json_object_set_string_member (entry, "plane", planes[ruler->axis]);
      lb_json_set_numbers (entry, "from", ruler->ends[0], 3);
      lb_json_set_numbers (entry, "to", ruler->ends[1], 3);
      json_array_add_object_element (list, entry);
    }
  json_object_set_array_member (index, "rulers", list);
}

static gboolean
read_ruler (JsonObject *entry, LbRuler *ruler)
{
  *ruler = (LbRuler){ (int) lb_json_get_integer (entry, "frame", 1, G_MAXINT, 0) - 1, -1 };
  for (int axis = 0; axis < 3; axis++)
    if (g_strcmp0 (lb_json_get_string (entry, "plane"), planes[axis]) == 0)
      ruler->axis = axis;
  return lb_json_get_numbers (entry, "from", ruler->ends[0], 3)
         && lb_json_get_numbers (entry, "to", ruler->ends[1], 3);
}

gboolean
lb_project_read_rulers (JsonObject *index, LbSegmentation *segmentation, GError **error)
{
  JsonArray *list = lb_json_get_array (index, "rulers");
  g_autoptr (GArray) rulers = lb_rulers_new ();
  for (guint i = 0; list != NULL && i < json_array_get_length (list); i++)
    {
      LbRuler ruler;
      if (i == LB_MAX_RULERS || !read_ruler (lb_json_object_at (list, i), &ruler)
          || !lb_ruler_fits (&ruler, segmentation->extent, segmentation->n_time_points))
        return lb_project_damaged (error, "rulers");
      g_array_append_val (rulers, ruler);
    }
  lb_segmentation_take_rulers (segmentation, g_steal_pointer (&rulers));
  return TRUE;
}
