#include "cli.h"

#include "core/statistics.h"
#include "io/image-file.h"

static JsonArray *
describe_levels (const LbPyramid *pyramid)
{
  JsonArray *list = json_array_new ();
  for (int i = 0; i < pyramid->n_levels; i++)
    {
      JsonObject *level = json_object_new ();
      json_object_set_int_member (level, "width", pyramid->levels[i].width);
      json_object_set_int_member (level, "height", pyramid->levels[i].height);
      json_object_set_int_member (level, "scale", lb_pyramid_get_scale (pyramid, i));
      json_array_add_object_element (list, level);
    }
  return list;
}

static void
print_json (const LbImageInfo *info, LbStatistics values, const GPtrArray *series,
            const LbPyramid *pyramid)
{
  g_autoptr (JsonObject) report = json_object_new ();
  JsonArray *spacing = json_array_new ();
  for (int axis = 0; axis < 3; axis++)
    json_array_add_double_element (spacing, info->geometry.spacing[axis]);

  json_object_set_int_member (report, "width", info->extent.width);
  json_object_set_int_member (report, "height", info->extent.height);
  json_object_set_int_member (report, "depth", info->extent.depth);
  json_object_set_int_member (report, "channels", info->channels);
  json_object_set_string_member (report, "type", lb_sample_name (info->type));
  json_object_set_int_member (report, "frames", info->n_time_points);
  cli_set_number (report, "min", values.min);
  cli_set_number (report, "max", values.max);
  cli_set_number (report, "mean", values.mean);
  json_object_set_array_member (report, "spacing", spacing);
  json_object_set_string_member (report, "unit", info->geometry.unit);
  json_object_set_int_member (report, "series", series->len);
  json_object_set_double_member (report, "frame_interval", info->geometry.frame_interval);
  if (pyramid->n_levels > 1)
    json_object_set_array_member (report, "levels", describe_levels (pyramid));
  cli_print_object (report);
}

static void
print_text (const LbImageInfo *info, LbStatistics values, const GPtrArray *series,
            const LbPyramid *pyramid)
{
  const double *spacing = info->geometry.spacing;
  g_autofree char *size = lb_extent_to_string (info->extent);
  cli_print (_ ("Size: %s"), size);
  cli_print (_ ("Channels: %d of %s"), info->channels, lb_sample_name (info->type));
  cli_print (_ ("Time points: %d"), info->n_time_points);
  cli_print (_ ("Values: %.10g to %.10g, mean %g"), values.min, values.max, values.mean);
  if (info->extent.depth > 1)
    cli_print (_ ("Voxel size: %g × %g × %g %s"), spacing[0], spacing[1], spacing[2],
               info->geometry.unit);
  else
    cli_print (_ ("Pixel size: %g × %g %s"), spacing[0], spacing[1], info->geometry.unit);
  if (info->n_time_points > 1 && info->geometry.frame_interval > 0)
    cli_print (_ ("Frame interval: %g s"), info->geometry.frame_interval);
  for (int i = 0; pyramid->n_levels > 1 && i < pyramid->n_levels; i++)
    cli_print (_ ("Level %d: %d×%d (1:%d)"), i, pyramid->levels[i].width, pyramid->levels[i].height,
               lb_pyramid_get_scale (pyramid, i));
  for (guint i = 0; series->len > 1 && i < series->len; i++)
    {
      const LbSeries *one = series->pdata[i];
      g_autofree char *its_size = lb_extent_to_string (one->info.extent);
      cli_print (_ ("Series %u: %s (%s)"), i + 1, one->title, its_size);
    }
}

static LbPyramid
find_pyramid (const LbSegmentation *opened)
{
  g_autoptr (LbSlide) slide = NULL;
  lb_open_slide (opened->source_path, opened->series, &slide, NULL, NULL);
  return slide ? *lb_slide_get_pyramid (slide) : (LbPyramid){ 0 };
}

static gboolean
run_info (Cli *cli, GError **error)
{
  const char *path = cli->operands[0];
  g_autoptr (LbSegmentation) opened =
      cli_open_image (cli, path, lb_segmentation_open_choice, error);
  g_autoptr (LbImage) image = opened ? cli_select (cli, opened, path, error) : NULL;
  g_autoptr (GPtrArray) series = image ? lb_list_series (path, cli->job, error) : NULL;
  if (series == NULL)
    return FALSE;

  LbImageInfo info = image->info;
  if (opened->footprints != NULL)
    {
      info.extent = opened->whole.extent;
      info.geometry = lb_segmentation_whole_geometry (opened);
      cli_warn (_ ("The values are those of an overview at 1:%d. See --region."),
                opened->portion.scale);
    }
  LbPyramid pyramid = find_pyramid (opened);
  (cli->json ? print_json : print_text) (&info, lb_image_statistics (image, LB_ALL_CHANNELS),
                                         series, &pyramid);
  return TRUE;
}

const CliCommand cli_info_command = {
  .name = "info",
  .synopsis = "IMAGE",
  .summary = N_ ("Show an image’s size, type, values and pixel size"),
  .min_operands = 1,
  .max_operands = 1,
  .run = run_info,
};
