#include "project/open.h"

#include "core/file-errors.h"
#include "io/image-file.h"
#include "project/folder-scale.h"
#include "project/project.h"
#include "segmentation/import.h"
#include "segmentation/slide.h"

typedef enum
{
  NEED_NOTHING,
  NEED_TILES,
  NEED_PIXELS,
} Need;

static LbSegmentation *
read_slide (LbSlide *slide, const char *path, LbRegionChoice choice, Need need, LbJob *job,
            GError **error)
{
  const LbPyramid *pyramid = lb_slide_get_pyramid (slide);
  LbPortion all = { lb_box_whole (pyramid->info.extent),
                    lb_pyramid_get_scale (pyramid, CLAMP (choice.level, 0, LB_MAX_LEVEL)) };
  if ((need != NEED_PIXELS && !lb_region_choice_is_set (choice))
      || (need == NEED_TILES && choice.box.width == 0
          && lb_extent_count (lb_portion_extent (all)) > LB_LARGE_PIXELS))
    return lb_segmentation_new_slide (slide, job, error);

  LbPortion portion = { 0 };
  if (!lb_region_choice_place (choice, pyramid->info.extent, pyramid, &portion, error)
      || !lb_portion_check_fits (portion, &pyramid->info, error))
    {
      lb_blame_reading (error, path);
      return NULL;
    }
  LbSegmentation *self = lb_segmentation_read_portion (slide, portion, job, error);
  if (self != NULL && !lb_region_choice_is_set (choice))
    self->portion = (LbPortion){ 0 };
  return self;
}

static LbSegmentation *
read_whole (const char *path, const char *series, LbRegionChoice choice, LbJob *job, GError **error)
{
  g_autoptr (LbImage) image = lb_read_image (path, series, job, error);
  g_autoptr (LbSegmentation) whole = image ? lb_segmentation_new (image) : NULL;
  LbSegmentation *self = whole ? lb_segmentation_crop (whole, choice, job, error) : NULL;
  if (whole != NULL && self == NULL)
    lb_blame_reading (error, path);
  return self;
}

static LbSegmentation *
open_image (const char *path, const char *series, LbRegionChoice choice, Need need, LbJob *job,
            GError **error)
{
  g_autoptr (LbSlide) slide = NULL;
  if (!lb_open_slide (path, series, &slide, job, error))
    return NULL;

  LbSegmentation *self = slide
                                 && (lb_region_choice_is_set (choice)
                                     || lb_pyramid_is_large (lb_slide_get_pyramid (slide)))
                             ? read_slide (slide, path, choice, need, job, error)
                             : read_whole (path, series, choice, job, error);
  if (self != NULL)
    lb_segmentation_set_source (self, self->source, path, series);
  return self;
}

LbSegmentation *
lb_segmentation_open_image (const char *path, const char *series, LbJob *job, GError **error)
{
  return open_image (path, series, (LbRegionChoice){ 0 }, NEED_NOTHING, job, error);
}

LbSegmentation *
lb_segmentation_open_choice (const char *path, const char *series, LbRegionChoice choice,
                             LbJob *job, GError **error)
{
  return open_image (path, series, choice, NEED_NOTHING, job, error);
}

LbSegmentation *
lb_segmentation_open_to_search (const char *path, const char *series, LbRegionChoice choice,
                                LbJob *job, GError **error)
{
  return open_image (path, series, choice, NEED_TILES, job, error);
}

LbSegmentation *
lb_segmentation_open_pixels (const char *path, const char *series, LbRegionChoice choice,
                             LbJob *job, GError **error)
{
  return open_image (path, series, choice, NEED_PIXELS, job, error);
}

gboolean
lb_find_series (const char *path, int number, char **id, LbJob *job, GError **error)
{
  *id = NULL;
  g_autoptr (GPtrArray) all = number > 0 ? lb_list_series (path, job, error) : NULL;
  if (all == NULL)
    return number == 0;

  g_autofree char *name = g_filename_display_name (path);
  if ((guint) number > all->len)
    return lb_fail (error, LB_ERROR_INVALID, _ ("There is no series %d in “%s”, which has %u"),
                    number, name, all->len);
  *id = g_strdup (((LbSeries *) all->pdata[number - 1])->id);
  return TRUE;
}

static LbSegmentation *
with_folder_scale (LbSegmentation *opened, LbJob *job)
{
  if (opened != NULL)
    lb_folder_scale_apply (opened, job);
  return opened;
}

/**
 * lb_segmentation_open:
 * @path: (type filename): an image, a folder of slices, or a project
 * @series: which of several images there, from 1; 0 takes the first, with a warning if there are
 * others
 * @job: (nullable): takes progress and warnings
 * @error: where to put a failure
 *
 * A project whose image is missing opens without it, with a warning. An image without a pixel size
 * takes the one that the window has noted for its folder, if any, with a warning too.
 *
 * Returns: (transfer full): the project's segmentation, or one with nothing marked
 */
LbSegmentation *
lb_segmentation_open (const char *path, int series, LbJob *job, GError **error)
{
  g_return_val_if_fail (path != NULL && series >= 0, NULL);
  if (lb_looks_like_project (path))
    return with_folder_scale (lb_project_read (path, NULL, NULL, job, error), job);

  g_autofree char *id = NULL;
  return lb_find_series (path, series, &id, job, error)
             ? with_folder_scale (lb_segmentation_open_image (path, id, job, error), job)
             : NULL;
}

/**
 * lb_segmentation_open_region:
 * @path: (type filename): an image, a folder of slices, or a project
 * @series: as for lb_segmentation_open()
 * @x: the region's left, in full-size pixels
 * @y: its top
 * @width: its width; 0 takes the whole image
 * @height: its height
 * @level: of the file's pyramid, from 0; beyond the last, each halves the size
 * @job: (nullable): takes progress and warnings
 * @error: where to put a failure
 *
 * Of an image in tiles, only the region's are read. Maps have the region's size at that level,
 * while outlines and tables are in the whole image's coordinates.
 *
 * Returns: (transfer full): a segmentation of the region, with a project's labels there
 */
LbSegmentation *
lb_segmentation_open_region (const char *path, int series, int x, int y, int width, int height,
                             int level, LbJob *job, GError **error)
{
  g_return_val_if_fail (path != NULL && series >= 0 && width >= 0, NULL);

  LbRegionChoice choice = { { x, y, 0, width, height, 1 }, level };
  if (lb_looks_like_project (path))
    {
      g_autoptr (LbSegmentation) whole = lb_segmentation_open (path, 0, job, error);
      return whole ? lb_segmentation_crop (whole, choice, job, error) : NULL;
    }
  g_autofree char *id = NULL;
  return lb_find_series (path, series, &id, job, error)
             ? with_folder_scale (lb_segmentation_open_pixels (path, id, choice, job, error), job)
             : NULL;
}

/**
 * lb_segmentation_open_labels:
 * @path: (type filename): a label image, a file of objects, or a project
 * @job: (nullable): takes the warnings
 * @error: where to put a failure
 *
 * Returns: (transfer full): their segmentation, which has an image only if it is a project's
 */
LbSegmentation *
lb_segmentation_open_labels (const char *path, LbJob *job, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);
  return lb_looks_like_project (path) ? lb_segmentation_open (path, 0, job, error)
                                      : lb_segmentation_read_labels (path, job, error);
}

static LbImport *
read_project_objects (LbSegmentation *self, const char *path, LbMapRole role, LbImportFlags flags,
                      LbJob *job, GError **error)
{
  g_autoptr (LbSegmentation) project = lb_project_read (path, NULL, NULL, job, error);
  g_autoptr (LbImage) labels = project ? lb_segmentation_get_labels (project, error) : NULL;
  LbImport *import =
      labels ? lb_segmentation_convert_map (self, labels, role, flags, job, error) : NULL;
  if (import != NULL)
    {
      g_array_unref (import->objects);
      import->objects = lb_object_list_copy (project->objects);
    }
  return import;
}

/**
 * lb_segmentation_import_file:
 * @self: a segmentation
 * @path: (type filename): a label image, or a project or any file of objects, which brings their
 * names
 * @role: what they become
 * @flags: how they meet what is there
 * @job: (nullable): takes the warnings
 * @error: where to put a failure
 *
 * Returns: whether it worked
 */
gboolean
lb_segmentation_import_file (LbSegmentation *self, const char *path, LbMapRole role,
                             LbImportFlags flags, LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL && path != NULL && (guint) role <= LB_ROLE_LABELS, FALSE);

  LbSegmentation *changed = lb_segmentation_copy (self);
  LbImport *import = lb_looks_like_project (path)
                         ? read_project_objects (changed, path, role, flags, job, error)
                         : lb_segmentation_read_map (changed, path, role, flags, job, error);
  return lb_segmentation_finish_import (self, changed, import, role, flags, error);
}
