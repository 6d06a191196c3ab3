/* The inside of a document, for its own files, the controller and the workspace. */
#pragma once

#include "analysis/pixel-counts.h"
#include "project/project.h"
#include "session/document.h"
#include "session/history.h"

typedef struct _LbStroke LbStroke;

/* Changes in a row that have the same tag are one step to undo. */
typedef guint64 LbTag;

enum
{
  LB_TAG_AMEND, /* belongs to the last step, whatever that was, and leaves redo alone */
  LB_TAG_RERUN,
  LB_FIRST_FREE_TAG,
};

struct _LbDocument
{
  GObject parent_instance;
  LbImage *source;
  char *image_path, *series_id, *project_path, *title;
  LbOperation *model; /* the settings to save, or NULL */

  LbSegmentation *segmentation;
  LbSegmentation *saved; /* NULL where no file has this work */
  LbHistory history;
  LbTag last_tag, next_tag, group_tag;
  int group_depth;

  int time_point, channel;
  LbImage *series, *source_frame, *frame; /* views, made anew when their subjects change */

  GListStore *objects;
  LbPixelCounts *pixel_counts;
  LbLabel active_label;
  LbLabel fresh_label; /* an object that was added, and has not been painted yet */
  gboolean new_object_per_dab, hold_to_slice;

  LbStroke *stroke;
  GQueue edits;
  LbJob *edit_job;
  guint shown_flags; /* the read-only switches, as last notified */
};

/* Two more signals serve the controller and the workspace: "settle" comes before labels are edited
 * directly, and "work-changed" after any change, and when lb_document_is_held() may have changed.
 */

/* document.c */

LbDocument *lb_document_new_from_project (const LbProject *project, const char *project_path,
                                          gboolean is_saved);
/* The present state, safe to hand to another thread. */
LbProject *lb_document_to_project (LbDocument *self);
void lb_document_mark_saved (LbDocument *self, const char *project_path,
                             LbSegmentation *segmentation);
void lb_document_set_time_point (LbDocument *self, int time_point);

static inline const LbTimePoint *
lb_document_present (LbDocument *self)
{
  return self->segmentation->time_points[self->time_point];
}

LbTag lb_document_new_tag (LbDocument *self);
void lb_document_commit (LbDocument *self, LbSegmentation *segmentation, LbTag tag);
void lb_document_say (LbDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* document-properties.c */

void lb_document_class_add_properties (GObjectClass *klass);
/* Emits "work-changed", and notifies the switches that have changed. */
void lb_document_announce (LbDocument *self);

/* document-objects.c */

/* Brings the list in line with the work, and says whether more than pixel counts changed. */
gboolean lb_document_sync_objects (LbDocument *self);
void lb_document_drop_objects (LbDocument *self);
/* The object to paint, which is made or shown under @tag if need be; 0 if it is locked. */
LbLabel lb_document_claim_object (LbDocument *self, gboolean is_dab, LbTag tag);
/* Tells the user, if it is. */
gboolean lb_document_is_locked (LbDocument *self, LbLabel label);

/* document-paint.c */

/* The map as the stroke in progress, if any, has it. */
LbTileMap *lb_document_get_map (LbDocument *self, LbMap map);
gboolean lb_document_is_painting_labels (LbDocument *self);
void lb_document_drop_stroke (LbDocument *self);

/* document-queue.c */

typedef struct _LbDocumentEdit LbDocumentEdit;

/* Changes @segmentation, a private copy, on another thread. It runs again if the document moves on
 * meanwhile, so whatever is slow and does not depend on the maps belongs in @self. */
typedef gboolean (*LbEditFunc) (LbDocumentEdit *self, LbSegmentation *segmentation, LbJob *job,
                                GError **error);

/* The queue takes what it points to, and sets the last three; a tag that is given stays. */
struct _LbDocumentEdit
{
  LbEditFunc func;
  int kind;
  LbLabel label, other_label;
  double amount;
  LbSlice slice;
  LbSlicePoint *points;
  int n_points;
  LbBox region;
  char *path;
  LbImage *image;
  LbOperation *operation;
  LbDevice *device;

  LbImage *source;
  int time_point;
  LbTag tag;
};

void lb_document_queue_edit (LbDocument *self, LbDocumentEdit edit);
void lb_document_run_edits (LbDocument *self);
void lb_document_cancel_edits (LbDocument *self);

/* While the labels are being edited, no contour may run. */
static inline gboolean
lb_document_is_held (LbDocument *self)
{
  return self->edits.length > 0 || lb_document_is_painting_labels (self);
}

/* object.c */

LbObject *lb_object_new (const LbObjectInfo *record);
/* Returns whether more than the pixel count changed. */
gboolean lb_object_update (LbObject *self, const LbObjectInfo *record, guint64 pixels);
/* Where writes to its properties go; NULL once it has left the list. */
void lb_object_set_document (LbObject *self, LbDocument *document);
