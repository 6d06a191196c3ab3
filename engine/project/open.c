#include "project/open.h"

#include "io/image-file.h"
#include "project/project.h"
#include "segmentation/import.h"

LbSegmentation *
lb_segmentation_open_image (const char *path, const char *series, LbJob *job, GError **error)
{
  g_autoptr (LbImage) image = lb_read_image (path, series, job, error);
  if (image == NULL)
    return NULL;

  LbSegmentation *self = lb_segmentation_new (image);
  lb_segmentation_set_source (self, image, path, series);
  return self;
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

/**
 * lb_segmentation_open:
 * @path: (type filename): an image, a folder of slices, or a project
 * @series: which of several images there, from 1; 0 takes the first, with a warning if there are
 * others
 * @job: (nullable): takes progress and warnings
 * @error: where to put a failure
 *
 * A project whose image is missing opens without it, with a warning.
 *
 * Returns: (transfer full): the project's segmentation, or one with nothing marked
 */
LbSegmentation *
lb_segmentation_open (const char *path, int series, LbJob *job, GError **error)
{
  g_return_val_if_fail (path != NULL && series >= 0, NULL);
  if (lb_looks_like_project (path))
    return lb_project_read (path, NULL, NULL, job, error);

  g_autofree char *id = NULL;
  return lb_find_series (path, series, &id, job, error)
             ? lb_segmentation_open_image (path, id, job, error)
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
  return lb_looks_like_project (path) ? lb_project_read (path, NULL, NULL, job, error)
                                      : lb_segmentation_read_labels (path, job, error);
}
