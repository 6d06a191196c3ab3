#include "project/project-reference.h"

#include "core/json.h"
#include "io/calibration.h"
#include "io/folder.h"
#include "io/image-file.h"
#include "project/former-reading.h"

/* With the links of its folder resolved, so that ".." means the same to us and to the system. */
static char *
real_folder_of (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *real = realpath (folder, NULL);
  return g_canonicalize_filename (real ? real : folder, NULL);
}

static char *
relative_path (const char *project_path, const char *image_path)
{
  g_autofree char *from = real_folder_of (project_path);
  g_autofree char *folder = real_folder_of (image_path);
  g_autofree char *name = g_path_get_basename (image_path);
  g_autoptr (GFile) image = g_file_new_build_filename (folder, name, NULL);
  g_autoptr (GFile) ancestor = g_file_new_for_path (from);
  GString *path = g_string_new (NULL);
  while (!g_file_has_prefix (image, ancestor) && g_file_has_parent (ancestor, NULL))
    {
      g_autoptr (GFile) child = ancestor;
      ancestor = g_file_get_parent (child);
      g_string_append (path, "../");
    }
  g_autofree char *rest = g_file_get_relative_path (ancestor, image);
  return g_string_free (g_string_append (path, rest ? rest : ""), FALSE);
}

JsonObject *
lb_reference_describe (const LbSegmentation *segmentation, const char *project_path,
                       const char *checksum)
{
  const LbImageInfo *info = lb_segmentation_whole_info (segmentation);
  JsonObject *reference = json_object_new ();
  if (segmentation->source_path != NULL)
    {
      g_autofree char *relative = relative_path (project_path, segmentation->source_path);
      lb_project_set_path (reference, "relative_path", relative);
      lb_project_set_path (reference, "path", segmentation->source_path);
    }
  if (segmentation->series != NULL)
    json_object_set_string_member (reference, "series", segmentation->series);
  if (checksum != NULL)
    json_object_set_string_member (reference, "checksum", checksum);
  json_object_set_int_member (reference, "width", info->extent.width);
  json_object_set_int_member (reference, "height", info->extent.height);
  json_object_set_int_member (reference, "depth", info->extent.depth);
  json_object_set_int_member (reference, "frames", info->n_time_points);
  lb_json_set_numbers (reference, "spacing", info->geometry.spacing, 3);
  json_object_set_string_member (reference, "unit", info->geometry.unit);
  if (info->geometry.has_orientation)
    {
      double direction[9];
      memcpy (direction, info->geometry.direction, sizeof direction);
      lb_json_set_numbers (reference, "origin", info->geometry.origin, 3);
      lb_json_set_numbers (reference, "direction", direction, 9);
    }
  g_autofree char *geometry = lb_geometry_to_text (&info->geometry);
  json_object_set_string_member (reference, "geometry", geometry);

  LbBox box = segmentation->portion.box;
  if (segmentation->portion.scale > 0)
    {
      lb_json_set_numbers (reference, "region", (double[]){ box.x, box.y, box.width, box.height },
                           4);
      json_object_set_int_member (reference, "scale", segmentation->portion.scale);
    }
  return reference;
}

static LbGeometry
parse_geometry (JsonObject *reference)
{
  LbGeometry geometry = LB_GEOMETRY_INIT;
  const char *text = lb_json_get_string (reference, "geometry");
  if (text != NULL && lb_geometry_parse (&geometry, text))
    return geometry;

  double direction[9];
  lb_project_read_spacing (reference, geometry.spacing, geometry.unit);
  geometry.has_orientation = lb_json_get_numbers (reference, "direction", direction, 9)
                             && lb_json_get_numbers (reference, "origin", geometry.origin, 3);
  if (geometry.has_orientation)
    memcpy (geometry.direction, direction, sizeof direction);
  return geometry;
}

/* Where the image may be, the likeliest first. */
static GPtrArray *
list_places (JsonObject *reference, const char *project_path)
{
  GPtrArray *places = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = real_folder_of (project_path);
  g_autofree char *relative = lb_project_get_path (reference, "relative_path");
  g_autofree char *absolute = lb_project_get_path (reference, "path");
  g_autofree char *name = absolute ? g_path_get_basename (absolute) : NULL;
  const char *candidates[] = { relative, absolute, name };
  for (gsize i = 0; i < G_N_ELEMENTS (candidates); i++)
    {
      g_autofree char *place =
          candidates[i] ? g_canonicalize_filename (candidates[i], folder) : NULL;
      if (place != NULL && !g_ptr_array_find_with_equal_func (places, place, g_str_equal, NULL))
        g_ptr_array_add (places, g_steal_pointer (&place));
    }
  return places;
}

/* FALSE where there is one, and it is wrong. */
static gboolean
parse_portion (JsonObject *reference, LbExtent whole, LbPortion *portion)
{
  double numbers[4] = { 0 };
  int box[4];
  if (reference == NULL || !json_object_has_member (reference, "region"))
    return TRUE;

  lb_json_get_numbers (reference, "region", numbers, 4);
  for (int i = 0; i < 4; i++)
    box[i] = (int) CLAMP (numbers[i], 0, LB_MAX_SIDE);
  *portion = (LbPortion){ { box[0], box[1], 0, box[2], box[3], whole.depth },
                          (int) lb_json_get_integer (reference, "scale", 1, LB_MAX_SIDE, 0) };
  return portion->scale > 0 && !lb_box_is_empty (portion->box)
         && lb_box_contains (lb_box_whole (whole), portion->box);
}

LbSegmentation *
lb_reference_parse (JsonObject *reference, const char *project_path, GError **error)
{
  LbExtent extent = { (int) lb_json_get_integer (reference, "width", 1, LB_MAX_SIDE, 0),
                      (int) lb_json_get_integer (reference, "height", 1, LB_MAX_SIDE, 0),
                      (int) lb_json_get_integer (reference, "depth", 1, LB_MAX_SIDE, 0) };
  LbImageInfo info = lb_image_info (extent, 1, LB_SAMPLE_UINT8);
  info.n_time_points = (int) lb_json_get_integer (reference, "frames", 1, LB_MAX_SIDE, 0);
  info.geometry = parse_geometry (reference);
  LbImageInfo whole = info;
  LbPortion portion = { 0 };
  gboolean is_sound = parse_portion (reference, extent, &portion);
  if (is_sound && portion.scale > 0)
    info = lb_portion_describe (portion, &whole);
  if (!is_sound || !lb_image_info_check (&info, NULL))
    {
      lb_project_damaged (error, "image");
      return NULL;
    }

  LbSegmentation *segmentation = lb_segmentation_new_sized (&info);
  segmentation->portion = portion;
  segmentation->whole = whole;
  g_autoptr (GPtrArray) places = list_places (reference, project_path);
  const char *checksum = lb_json_get_string (reference, "checksum");
  lb_segmentation_set_source (segmentation, NULL, places->len > 0 ? places->pdata[0] : NULL,
                              lb_json_get_string (reference, "series"));
  segmentation->checksum = checksum ? g_ref_string_new (checksum) : NULL;
  return segmentation;
}

typedef struct
{
  LbSegmentation *segmentation;
  LbJob *job;
  LbReadingMatch match; /* of the best file so far */
  GError *obstacle;     /* why the first file that exists would not do */
} Search;

/* The project's portion of the file's image, if that is of the size it was; else NULL, perhaps with
 * no error. */
static LbImage *
read_portion (const Search *search, const char *path, const char *series, LbSlide **slide,
              LbImageInfo *whole, GError **error)
{
  const LbSegmentation *segmentation = search->segmentation;
  LbPortion portion = segmentation->portion;
  if (!lb_open_slide (path, series, slide, search->job, error))
    return NULL;
  g_autoptr (LbImage) all = *slide ? NULL : lb_read_image (path, series, search->job, error);
  if (*slide == NULL && all == NULL)
    return NULL;

  *whole = all ? all->info : lb_slide_get_pyramid (*slide)->info;
  int level = g_bit_nth_lsf (portion.scale, -1);
  if (!lb_image_info_same_size (whole, &segmentation->whole)
      || (all && portion.scale != 1 << level))
    return NULL;
  return all ? lb_image_read_region (all, portion.box, level, error)
             : lb_slide_read (*slide, portion, NULL, error);
}

/* Keeps the first image of the right size, unless a later one has the right pixels. */
static void
consider (Search *search, const char *path, const char *series, gboolean must_be_exact)
{
  LbSegmentation *segmentation = search->segmentation;
  g_autoptr (GError) error = NULL;
  g_autoptr (LbSlide) slide = NULL;
  LbImageInfo whole = segmentation->whole;
  g_autoptr (LbImage) image = segmentation->portion.scale > 0
                                  ? read_portion (search, path, series, &slide, &whole, &error)
                                  : lb_read_image (path, series, search->job, &error);
  LbReadingMatch match = { 0 };
  g_autoptr (LbImage) fitted =
      image ? lb_fit_former_reading (image, &segmentation->info, segmentation->checksum, &match)
            : NULL;
  if (fitted == NULL && error == NULL)
    {
      g_autofree char *size =
          lb_extent_to_string (lb_segmentation_whole_info (segmentation)->extent);
      lb_fail (&error, LB_ERROR_INVALID,
               _ ("“%s” is not the size of the project’s image (%s pixels; time points: %d)"), path,
               size, segmentation->info.n_time_points);
    }
  if (fitted == NULL && search->obstacle == NULL && !must_be_exact)
    search->obstacle = g_steal_pointer (&error);
  if (fitted != NULL && (match.is_exact || (segmentation->source == NULL && !must_be_exact)))
    {
      search->match = match;
      lb_segmentation_set_source (segmentation, fitted, path, series);
      segmentation->whole = whole;
      g_clear_pointer (&segmentation->slide, lb_slide_unref);
      segmentation->slide = g_steal_pointer (&slide);
    }
}

/* A project need not say which series it means: the checksum tells. */
static void
search_path (Search *search, const char *path, const char *stored_series, gboolean must_be_exact)
{
  g_autoptr (GPtrArray) all = lb_list_series (path, search->job, NULL);
  gboolean has_choice = all != NULL && all->len > 1;
  if (!has_choice)
    consider (search, path, NULL, must_be_exact);
  for (int is_stored = TRUE; has_choice && is_stored >= FALSE; is_stored--)
    for (guint i = 0; i < all->len && !search->match.is_exact; i++)
      {
        const char *id = ((LbSeries *) all->pdata[i])->id;
        if ((g_strcmp0 (id, stored_series) == 0) == is_stored)
          consider (search, path, id, must_be_exact || (stored_series != NULL && !is_stored));
      }
  if (search->match.is_exact || search->segmentation->portion.scale > 0)
    return;

  LbSegmentation *segmentation = search->segmentation;
  LbReadingMatch match = { 0 };
  g_autoptr (LbImage) stack =
      lb_fit_former_stack (path, &segmentation->info, segmentation->checksum, &match, search->job);
  if (stack != NULL)
    {
      search->match = match;
      lb_segmentation_set_source (segmentation, stack, path, NULL);
    }
}

static void
search_places (Search *search, JsonObject *reference, GPtrArray *places)
{
  const char *series = lb_json_get_string (reference, "series");
  for (guint i = 0; i < places->len && !search->match.is_exact; i++)
    if (g_file_test (places->pdata[i], G_FILE_TEST_EXISTS))
      search_path (search, places->pdata[i], series, FALSE);

  /* Every folder of a study may have an image of this name, so only the very same pixels will do.
   */
  for (guint i = 0; search->segmentation->checksum != NULL && i < places->len
                    && search->segmentation->source == NULL;
       i++)
    {
      g_auto (GStrv) renamed = lb_path_list_renamed (places->pdata[i]);
      for (char **path = renamed; *path != NULL && !search->match.is_exact; path++)
        search_path (search, *path, series, TRUE);
    }
}

gboolean
lb_reference_resolve (JsonObject *reference, const char *project_path, const char *image_path,
                      LbSegmentation *segmentation, int *n_time_points, LbJob *job, GError **error)
{
  Search search = { segmentation, job };
  g_autoptr (GPtrArray) places = list_places (reference, project_path);
  if (image_path != NULL)
    search_path (&search, image_path, lb_json_get_string (reference, "series"), FALSE);
  else
    search_places (&search, reference, places);

  g_autoptr (GError) obstacle = search.obstacle;
  *n_time_points = search.match.n_time_points;
  if (!lb_job_check (job, error))
    return FALSE;
  if (segmentation->source != NULL)
    {
      if (search.match.stays_misread)
        lb_job_warn (
            job,
            _ ("This project took channels, series or a part of “%s” for a stack of slices. It "
               "stays "
               "so, to keep every object, but open the image afresh for right measurements."),
            segmentation->source_path);
      /* Release 1.0 stored no "geometry", and misread the values of some files. */
      if (!search.match.is_exact && !json_object_has_member (reference, "geometry"))
        lb_job_warn (job,
                     _ ("“%s” reads differently now than when the project was saved: either it was "
                        "changed, or release 1.0 misread its values."),
                     segmentation->source_path);
      else if (!search.match.is_exact)
        lb_job_warn (job, _ ("The pixels of “%s” are not those that the project was saved with."),
                     segmentation->source_path);
      return TRUE;
    }

  if (obstacle != NULL)
    g_propagate_error (error, g_steal_pointer (&obstacle));
  else if (places->len == 0)
    lb_project_damaged (error, "path");
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 _ ("Its image “%s” was not found; put it beside the project"),
                 (char *) places->pdata[0]);
  return FALSE;
}
