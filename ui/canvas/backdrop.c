#include "backdrop.h"

/* In pixels of the view's level: what is read beyond the view, and what must be left of that. */
#define MARGIN 224
#define LEAST_MARGIN 64
#define COARSE_FACTOR 4

enum
{
  OVERVIEW,
  COARSE,
  FINE,
};

G_STATIC_ASSERT (FINE + 1 == LB_N_SLIDE_PICTURES);

typedef struct
{
  LbSegmentation *slide;
  LbPortion portion;
  int layer;
} Request;

typedef struct
{
  LbJob *job; /* NULL while it is idle */
  Request request;
} Worker;

struct _LbBackdrop
{
  GObject parent_instance;
  LbDocument *document; /* NULL once disposed of */
  LbBox visible;
  int scale;

  /* A picture that could not be read has its portion, so it is not asked for again. */
  LbSlideDrawing drawing;
  GPtrArray *painted;     /* the footprints that its objects are of, */
  LbPortion painted_hole; /* and the portion that was being worked on then */
  Worker reader, painter;
  gboolean has_complained;
};

G_DEFINE_FINAL_TYPE (LbBackdrop, lb_backdrop, G_TYPE_OBJECT)

static void update (LbBackdrop *self);

static LbExtent
whole_extent (LbBackdrop *self)
{
  return lb_document_get_slide (self->document)->whole.extent;
}

static LbPortion
surround (LbBackdrop *self, int scale, int margin)
{
  LbExtent whole = whole_extent (self);
  return lb_portion_around (lb_box_grow (self->visible, margin * scale, whole), scale, whole);
}

static gboolean
serves (LbBackdrop *self, LbPortion portion, int scale, int margin)
{
  return portion.scale == scale
         && lb_box_contains (portion.box, surround (self, scale, margin).box);
}

static gpointer
conclude (LbBackdrop *self, Worker *worker, GAsyncResult *outcome, gboolean *is_wanted)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (LbJob) job = g_steal_pointer (&worker->job);
  gpointer result = lb_job_finish (job, outcome, &error);
  *is_wanted = self->document != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  if (*is_wanted && error != NULL && !self->has_complained)
    {
      self->has_complained = TRUE;
      g_signal_emit_by_name (self->document, "message", error->message);
    }
  return result;
}

static gpointer
read_picture (LbJob *job, gpointer data, GError **error)
{
  const Request *request = data;
  return lb_slide_read (request->slide->slide, request->portion, lb_job_get_cancellable (job),
                        error);
}

static void
on_read (GObject *job, GAsyncResult *outcome, gpointer data)
{
  g_autoptr (LbBackdrop) self = data;
  Request request = self->reader.request;
  g_autoptr (LbSegmentation) slide = request.slide;
  gboolean is_wanted;
  g_autoptr (LbImage) image = conclude (self, &self->reader, outcome, &is_wanted);
  if (is_wanted)
    {
      LbPlacedImage *picture = &self->drawing.pictures[request.layer];
      g_autoptr (LbImage) old = picture->image;
      *picture = (LbPlacedImage){ g_steal_pointer (&image), request.portion };
      g_signal_emit_by_name (self, "changed");
    }
  update (self);
}

static gpointer
paint_objects (LbJob *job, gpointer data, GError **error)
{
  const Request *request = data;
  return lb_segmentation_paint_unlent (request->slide, request->portion, error);
}

static void
on_painted (GObject *job, GAsyncResult *outcome, gpointer data)
{
  g_autoptr (LbBackdrop) self = data;
  Request request = self->painter.request;
  g_autoptr (LbSegmentation) slide = request.slide;
  g_autoptr (LbTileMap) old = self->drawing.objects;
  gboolean is_wanted;
  self->drawing.objects = conclude (self, &self->painter, outcome, &is_wanted);
  self->drawing.objects_portion = request.portion;
  g_clear_pointer (&self->painted, g_ptr_array_unref);
  self->painted = g_ptr_array_ref (slide->footprints);
  self->painted_hole = slide->portion;
  if (is_wanted && (slide->footprints->len > 0 || old != NULL))
    g_signal_emit_by_name (self, "changed");
  update (self);
}

static void
start (LbBackdrop *self, Worker *worker, LbPortion portion, int layer)
{
  gboolean reads = worker == &self->reader;
  *worker =
      (Worker){ lb_job_new (NULL),
                { lb_segmentation_ref (lb_document_get_slide (self->document)), portion, layer } };
  lb_job_start (worker->job, reads ? read_picture : paint_objects, &worker->request, NULL,
                reads ? (GDestroyNotify) lb_image_unref : (GDestroyNotify) lb_tile_map_unref,
                reads ? on_read : on_painted, g_object_ref (self));
}

/* The layer to read next, or -1. */
static int
choose_layer (LbBackdrop *self, const LbSlide *slide, LbPortion *portion)
{
  const LbPlacedImage *pictures = self->drawing.pictures;
  int scale = self->scale, coarse = COARSE_FACTOR * scale;
  *portion = lb_portion_overview (whole_extent (self), LB_OVERVIEW_SIZE);
  if (pictures[OVERVIEW].portion.scale == 0)
    return OVERVIEW;
  if (scale == 0 || scale >= portion->scale)
    return -1;

  /* Without a pyramid, a coarser picture would take longer than the fine one. */
  gboolean needs_fine = !serves (self, pictures[FINE].portion, scale, LEAST_MARGIN);
  gboolean needs_coarse = coarse < portion->scale && lb_slide_get_pyramid (slide)->n_levels > 1
                          && !serves (self, pictures[COARSE].portion, coarse, LEAST_MARGIN);
  gboolean has_stand_in = lb_box_contains (pictures[FINE].portion.box, self->visible);
  if (needs_coarse && !(needs_fine && has_stand_in))
    {
      *portion = surround (self, coarse, MARGIN);
      return COARSE;
    }
  *portion = surround (self, scale, MARGIN);
  return needs_fine ? FINE : -1;
}

static void
update (LbBackdrop *self)
{
  if (self->document == NULL)
    return;

  const LbSegmentation *slide = lb_document_get_slide (self->document);
  const Request *reading = &self->reader.request;
  LbPortion portion;
  int layer = slide->slide ? choose_layer (self, slide->slide, &portion) : -1;
  if (self->reader.job == NULL && layer >= 0)
    start (self, &self->reader, portion, layer);
  else if (self->reader.job != NULL && reading->layer != OVERVIEW
           && (reading->portion.scale < self->scale
               || lb_box_is_empty (lb_box_intersect (reading->portion.box, self->visible))))
    lb_job_cancel (self->reader.job);

  gboolean is_blank =
      slide->footprints->len == 0 && (self->painted == NULL || self->painted->len == 0);
  if (self->painter.job == NULL && self->scale > 0 && !is_blank
      && (self->painted != slide->footprints
          || !lb_portion_equal (self->painted_hole, slide->portion)
          || !serves (self, self->drawing.objects_portion, self->scale, LEAST_MARGIN)))
    start (self, &self->painter, surround (self, self->scale, MARGIN), 0);
}

LbSlideDrawing
lb_backdrop_follow (LbBackdrop *self, const LbViewport *viewport)
{
  LbPortion seen = lb_viewport_get_seen (viewport);
  self->visible = seen.box;
  self->scale = seen.scale;
  update (self);
  return self->drawing;
}

LbImage *
lb_backdrop_get_overview (LbBackdrop *self)
{
  return self->drawing.pictures[OVERVIEW].image;
}

LbImage *
lb_backdrop_find_pixel (LbBackdrop *self, int voxel[3], int *scale)
{
  for (const LbPlacedImage *picture = &self->drawing.pictures[FINE];; picture--)
    {
      LbPortion portion = picture->portion;
      if (picture->image != NULL
          && lb_box_contains (portion.box, (LbBox){ voxel[0], voxel[1], 0, 1, 1, 1 }))
        {
          voxel[0] = (voxel[0] - portion.box.x) / portion.scale;
          voxel[1] = (voxel[1] - portion.box.y) / portion.scale;
          *scale = portion.scale;
          return picture->image;
        }
      if (picture == self->drawing.pictures)
        return NULL;
    }
}

LbBackdrop *
lb_backdrop_new (LbDocument *document)
{
  LbBackdrop *self = g_object_new (LB_TYPE_BACKDROP, NULL);
  const LbSegmentation *slide = lb_document_get_slide (document);
  self->document = g_object_ref (document);
  if (slide->source != NULL
      && lb_portion_equal (slide->portion,
                           lb_portion_overview (slide->whole.extent, LB_OVERVIEW_SIZE)))
    self->drawing.pictures[OVERVIEW] =
        (LbPlacedImage){ lb_image_ref (slide->source), slide->portion };
  update (self);
  return self;
}

static void
lb_backdrop_dispose (GObject *object)
{
  LbBackdrop *self = LB_BACKDROP (object);
  g_clear_object (&self->document);
  if (self->reader.job != NULL)
    lb_job_cancel (self->reader.job);
  for (int i = 0; i < LB_N_SLIDE_PICTURES; i++)
    g_clear_pointer (&self->drawing.pictures[i].image, lb_image_unref);
  g_clear_pointer (&self->drawing.objects, lb_tile_map_unref);
  g_clear_pointer (&self->painted, g_ptr_array_unref);
  G_OBJECT_CLASS (lb_backdrop_parent_class)->dispose (object);
}

static void
lb_backdrop_class_init (LbBackdropClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = lb_backdrop_dispose;
  g_signal_new ("changed", LB_TYPE_BACKDROP, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
}

static void
lb_backdrop_init (LbBackdrop *self)
{
}
