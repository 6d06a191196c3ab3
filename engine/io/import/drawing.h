/* The objects that a reader has found so far, as runs of pixels. Unlike labels they may overlap,
 * stick out of the image and lack numbers; lb_drawing_finish() settles all that for every format.
 */
#pragma once

#include "analysis/region.h"
#include "io/import/import.h"

typedef struct
{
  LbObjectInfo info; /* its label is 0 where the file gives none */
  gboolean has_color;
  gboolean has_outline;
  gboolean sticks_out; /* some of it was cut off at the border */

  guint index;
  gboolean has_pixels, overlaps;
} LbDrawnObject;

typedef struct
{
  /* What the caller asked for. All but the name may be NULL. */
  char *file_name; /* for messages */
  const LbImageInfo *image;
  const char *image_path;
  LbJob *job;
  gboolean wants_footprints;

  /* The grid of the runs: the image's, or the file's own, or with neither the largest there is. */
  LbImageInfo grid;
  gboolean has_size, has_own_grid;

  /* For the reader to set. */
  gboolean has_names_only;
  guint n_passed_over; /* points, lines and other things with no area */

  GPtrArray *objects;
  GHashTable *by_label;
  GHashTable *stills;
  struct _LbStill *latest;
} LbDrawing;

LbDrawing *lb_drawing_new (const char *path, const LbImageInfo *image, const char *image_path,
                           LbJob *job);
void lb_drawing_free (LbDrawing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbDrawing, lb_drawing_free)

/* Before any run is added: the grid that the file states, from which the objects will be placed
 * on the image. */
gboolean lb_drawing_set_grid (LbDrawing *self, const LbImageInfo *grid, GError **error);

/* The object with this number, made if need be. With 0, or a number that no label can be, a new
 * object that will get the first free number. It lives as long as the drawing. */
LbDrawnObject *lb_drawing_get_object (LbDrawing *self, double label, GError **error);
/* Always a new one: where its number is taken, it too will get the first free. */
LbDrawnObject *lb_drawing_add_object (LbDrawing *self, LbLabel label, GError **error);
void lb_drawn_object_set_color (LbDrawnObject *self, LbColor color);

/* Runs may come in any order, and repeat pixels. A plain stack can be taken as slices or as time
 * points, so where the grid has only one of the two, the file's other counts for it. */
gboolean lb_drawing_add_run (LbDrawing *self, LbDrawnObject *object, int time_point, LbRun run,
                             GError **error);

LbImport *lb_drawing_finish (LbDrawing *self, GError **error);
