/* Objects from the files of other programs, and from our own exports. Label images are not among
 * them: io/image-file.h reads those. Any thread may call these. */
#pragma once

#include "core/object-list.h"
#include "ops/job.h"

typedef struct
{
  /* An LbTileMap for each time point, none NULL. Empty where the file has names and colours alone,
   * as ITK-SNAP's label descriptions do. */
  GPtrArray *labels;
  LbGeometry geometry;
  GArray *objects; /* see core/object-list.h; every object of the file, even one with no pixels */
  GPtrArray *footprints; /* from lb_import_footprints(), in place of the labels; else NULL */
} LbImport;

void lb_import_free (LbImport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbImport, lb_import_free)

/* A quick look at the content, or failing that at the ending. Ask this before trying @path as a
 * label image: a .seg.nrrd or a DICOM SEG would pass for one, and lose its names. */
gboolean lb_is_object_file (const char *path);
/* The endings that such files usually have, without the first dot, for a file chooser. */
const char *const *lb_object_file_endings (void);

/* Reads the file on to @image: the maps have its size, time points and geometry. Without @image
 * they have the file's own; outlines that state no size then get the smallest that holds them, and
 * a warning. @image_path picks one of a COCO file's images by its name.
 *
 * Where objects overlap, the smaller keeps the shared pixels. Errors name @path. @image,
 * @image_path and @job, which gets the warnings, may be NULL. */
LbImport *lb_import_objects (const char *path, const LbImageInfo *image, const char *image_path,
                             LbJob *job, GError **error);
/* The same for outlines on a slide, which may overlap. See analysis/footprint-list.h. */
LbImport *lb_import_footprints (const char *path, const LbImageInfo *slide, const char *image_path,
                                LbJob *job, GError **error);
