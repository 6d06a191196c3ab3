/* The inside of a document, for its own files, the controller and the workspace. Each file below
 * calls only those above it; document.c comes last. */
#pragma once

#include "io/overwrite.h"
#include "segmentation/import.h"
#include "session/document.h"
#include "session/history.h"
#include "session/object-model.h"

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
  LbSegmentation *segmentation;
  LbSegmentation *saved; /* NULL where no file has this work */
  LbHistory history;
  LbTag last_tag, next_tag, group_tag;
  int group_depth;

  /* These are no part of history, so the segmentation's own are stale: see
   * lb_document_copy_segmentation(). */
  LbSettings settings;
  char *image_path;

  LbKnownFile project;
  char *title;
  LbImage *stand_in;                  /* a blank picture to show, where the image is missing */
  LbImage *film, *unfiltered, *image; /* views, made anew when their subjects change */

  LbObjectModel *objects;
  LbLabel active_label;
  GHashTable *selection; /* of labels; the active one is among them */
  LbLabel fresh_label;   /* an object that was added, and has not been painted yet */
  LbLabel named_label;   /* the object that was last renamed, under naming_tag */
  LbTag naming_tag;
  gboolean new_object_per_dab, hold_to_slice;
  LbPaintOptions paint_options;

  LbStroke *stroke;
  gboolean is_painting_labels;
  GQueue edits;
  LbJob *edit_job;
  guint shown_flags; /* the read-only switches, as last notified */
};

/* Two more signals serve the controller and the workspace: "settle" comes before labels are edited
 * directly, and "work-changed" after any change, and when lb_document_is_held() may have changed.
 */

static inline const LbTimePoint *
lb_document_present (LbDocument *self)
{
  return self->segmentation->time_points[self->settings.time_point];
}

/* While the labels are being edited, no contour may run. */
static inline gboolean
lb_document_is_held (LbDocument *self)
{
  return self->edits.length > 0 || self->is_painting_labels;
}

/* document-state.c: the segmentation on show, and its history */

/* Makes @segmentation the one on show, and tells everyone. History is the caller's matter. */
void lb_document_show (LbDocument *self, LbSegmentation *segmentation, int time_point);
void lb_document_drop_views (LbDocument *self);
LbTag lb_document_new_tag (LbDocument *self);
void lb_document_commit (LbDocument *self, LbSegmentation *segmentation, LbTag tag);
/* One step back, or with @is_redo forward, which must exist. */
void lb_document_travel (LbDocument *self, gboolean is_redo);
/* Emits "work-changed", and notifies the switches that have changed. */
void lb_document_announce (LbDocument *self);
void lb_document_say (LbDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* @saved is the state that the project holds, or NULL where it holds another. */
void lb_document_set_project (LbDocument *self, const LbKnownFile *project, LbSegmentation *saved);
/* Asks for a run from the base; see lb_segmentation_ask_rerun(). */
void lb_document_rerun (LbDocument *self, gboolean insists);

/* document-objects.c */

void lb_document_write_object (const LbObjectInfo *wanted, gpointer self);
/* The object to paint, which is made or shown under @tag if need be; 0 if it is locked. */
LbLabel lb_document_claim_object (LbDocument *self, gboolean is_dab, LbTag tag);
/* Tells the user, if it is. */
gboolean lb_document_is_locked (LbDocument *self, LbLabel label);

/* document-selection.c */

/* Drops the objects that have gone. */
void lb_document_prune_selection (LbDocument *self);

/* document-queue.c */

typedef struct _LbDocumentEdit LbDocumentEdit;

/* Changes @segmentation, a private copy, on another thread. It runs again if the document moves on
 * meanwhile, so whatever is slow and does not depend on the maps belongs in @self. */
typedef gboolean (*LbEditFunc) (LbDocumentEdit *self, LbSegmentation *segmentation, LbJob *job,
                                GError **error);

/* The queue takes what it points to, and sets the last two; a tag that is given stays. */
struct _LbDocumentEdit
{
  LbEditFunc func;
  int kind;
  LbLabel label;
  GArray *labels;
  double amount;
  LbImportFlags flags;
  LbSlice slice;
  LbSlicePoint *points;
  int n_points;
  LbBox region;
  gboolean has_range;
  LbRange range;
  gboolean selects; /* the worker sets @label to an object, which then becomes the active one */
  char *path, *network;
  LbImage *image;
  LbTileMap *map;
  LbImport *import;
  GPtrArray *footprints;
  gboolean is_move, drops_active; /* see lb_document_move() */
  LbOperation *operation;
  LbDevice *device;
  LbNetworkUse network_use;

  int time_point;
  LbTag tag;
};

/* No stroke may be in progress. */
void lb_document_queue_edit (LbDocument *self, LbDocumentEdit edit);
void lb_document_run_edits (LbDocument *self);
void lb_document_cancel_edits (LbDocument *self);

/* document-paint.c */

void lb_document_drop_stroke (LbDocument *self);

/* document.c */

/* It counts as saved where @is_saved, though it may have no @project. */
LbDocument *lb_document_new_full (LbSegmentation *segmentation, const LbKnownFile *project,
                                  gboolean is_saved, GError **error);
void lb_document_set_time_point (LbDocument *self, int time_point);
