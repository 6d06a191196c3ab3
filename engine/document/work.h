/* Everything that can be undone, as one value. Copies share all that they can, so history is a
 * list of these. One that history or another thread can see is never changed. */
#pragma once

#include "core/palette.h"
#include "document/sheet.h"

typedef struct
{
  LbLabel label;
  char *name; /* a GRefString, or NULL for the default */
  LbColor color;
  gboolean hidden, locked;
} LbRecord;

typedef struct
{
  LbExtent extent; /* of a time point */
  int n_sheets;
  LbSheet **sheets;
  GArray *objects; /* of LbRecord, by rising label */

  gboolean is_series; /* the source's slices are the time points */
  LbImage *filtered;  /* or NULL; see it through lb_work_view() */
  GPtrArray *filters; /* the LbOperations that made it; replace the array, never change it */
  double spacing[3];  /* as typed in; 0 for the file's */
  char unit[16];
} LbWork;

LbWork *lb_work_new (LbExtent extent, int n_sheets);
LbWork *lb_work_copy (const LbWork *self);
LbWork *lb_work_ref (LbWork *self);
void lb_work_unref (LbWork *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbWork, lb_work_unref)

/* Puts a copy in the sheet's place, and returns it to be changed. */
LbSheet *lb_work_edit_sheet (LbWork *self, int index);
/* Notes that @filter made @image from the working image; NULL for both goes back to the source. */
void lb_work_set_filtered (LbWork *self, LbImage *image, LbOperation *filter);
/* Turns the slices of a lone time point into time points, or back. */
LbWork *lb_work_with_series (const LbWork *self, gboolean is_series);
/* @image, the source or the filtered one, with this work's time points and pixel size. */
LbImage *lb_work_view (const LbWork *self, LbImage *image);
LbGeometry lb_work_geometry (const LbWork *self, const LbGeometry *source);

/* A 0 in @spacing, and a NULL @unit, leave that part of the pixel size as it is. */
void lb_work_override_spacing (LbWork *self, const LbGeometry *source, const double spacing[3],
                               const char *unit);
/* The memory that @self holds and @other does not. */
gsize lb_work_bytes_beyond (const LbWork *self, const LbWork *other);

const LbRecord *lb_work_find_object (const LbWork *self, LbLabel label);
/* The object's record, to be changed at once; it is made if need be. */
LbRecord *lb_work_edit_object (LbWork *self, LbLabel label);
void lb_work_remove_object (LbWork *self, LbLabel label);
/* Makes a record for each object of @map that has none. */
void lb_work_list_objects (LbWork *self, const LbTileMap *map);
LbLabel lb_work_next_label (const LbWork *self);
/* A GArray of LbLabel, or NULL where there are none. */
GArray *lb_work_list_locked (const LbWork *self, gboolean hidden_too);

/* NULL and "" both mean the default name. */
void lb_record_set_name (LbRecord *self, const char *name);
