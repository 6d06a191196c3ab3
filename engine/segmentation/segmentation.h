/* The inside of LbSegmentation. Copies share all that they can, so history is a list of them. One
 * that history or another thread can see is never changed: copy it first. */
#pragma once

#include "core/object-list.h"
#include "core/slide.h"
#include "core/statistics.h"
#include "segmentation/rulers.h"
#include "segmentation/time-point.h"

#include <levelbrush/segmentation.h>

#define LB_ALL_TIME_POINTS (-1)

/* How it is being worked on. A project keeps these, but undo passes them by. */
typedef struct
{
  LbOperation *model; /* NULL for the default; replace it, never change it */
  int channel;        /* that the model sees: from 0, or LB_ALL_CHANNELS */
  int time_point;     /* the present one, where a map of a single time point lands */
} LbSettings;

struct _LbSegmentation
{
  LbImage *source;  /* as its file has it; NULL for labels alone, or where the file is missing */
  LbImageInfo info; /* of the source, even then */
  /* GRefStrings, each of which may be NULL. */
  char *source_path; /* absolute */
  char *series;      /* which of several images there */
  char *checksum;    /* of a source that is missing */
  char *network;     /* the name of the last that had a hand in the labels */

  /* Every map lies on one grid: this extent, placed by lb_segmentation_geometry(). */
  LbExtent extent;
  int n_time_points;
  LbTimePoint **time_points;
  GArray *objects; /* see core/object-list.h; every object of any map is listed */
  GArray *rulers;  /* see segmentation/rulers.h */

  gboolean is_film;      /* the source's slices are the time points */
  gboolean is_untracked; /* a number may mean another object at each time point */

  LbImage *filtered;  /* or NULL */
  GPtrArray *filters; /* the LbOperations that made it; replace the array, never change it */
  double spacing[3];  /* as typed in; 0 for the file's */
  char unit[16];
  double frame_interval; /* likewise, in seconds */

  /* Where the source is only a part of its file's image, that part and the image; see portion.h. */
  LbPortion portion;
  LbImageInfo whole;
  /* On a whole slide, and else NULL; see slide.h. The slide itself may be missing. */
  LbSlide *slide;
  GPtrArray *footprints;
  LbTileMap *lent;

  LbSettings settings;
};

static inline const LbImageInfo *
lb_segmentation_whole_info (const LbSegmentation *self)
{
  return self->portion.scale > 0 ? &self->whole : &self->info;
}

/* With no source. */
LbSegmentation *lb_segmentation_new_sized (const LbImageInfo *info);
/* @source has the size of the one before; any of the three may be NULL. */
void lb_segmentation_set_source (LbSegmentation *self, LbImage *source, const char *path,
                                 const char *series);
/* A NULL @name leaves the last one. */
void lb_segmentation_note_network (LbSegmentation *self, const char *name);
void lb_segmentation_take_rulers (LbSegmentation *self, GArray *rulers);
/* Ends a change that was made on @changed, a copy of @self, and might have failed half way. */
void lb_segmentation_take_over (LbSegmentation *self, LbSegmentation *changed);

static inline LbTileMap *
lb_segmentation_labels_at (const LbSegmentation *self, int time_point)
{
  return self->time_points[time_point]->maps[LB_MAP_LABELS];
}

/* Puts a copy in the time point's place, and returns it to be changed. */
LbTimePoint *lb_segmentation_edit_time_point (LbSegmentation *self, int index);

/* Moves the labels and phi of a time point that is done to scratch, if the film is long. */
void lb_segmentation_shelve (LbSegmentation *self, int index);

gboolean lb_segmentation_can_be_film (const LbSegmentation *self);
/* Deals the planes of the maps out to another number of time points, which must divide them. */
void lb_segmentation_share_out (LbSegmentation *self, int n_time_points);
LbGeometry lb_segmentation_geometry (const LbSegmentation *self);
/* Of the full-size image, which is what a typed-in pixel size is about. */
LbGeometry lb_segmentation_whole_geometry (const LbSegmentation *self);
/* @image, the source or the filtered one, with the maps' time points and geometry. */
LbImage *lb_segmentation_view (const LbSegmentation *self, LbImage *image);
/* One time point of what is segmented, with all its channels; NULL where that is missing. */
LbImage *lb_segmentation_working_image (const LbSegmentation *self, int time_point);
/* Says that it is, and returns FALSE. */
gboolean lb_fail_without_source (GError **error);
/* One channel, or all. A filter may have left fewer than there were when @channel was chosen. */
LbImage *lb_pick_channel (LbImage *image, int channel, GError **error);
/* Notes that @filter made @image from the working image; NULL for both goes back to the source. */
void lb_segmentation_set_filtered (LbSegmentation *self, LbImage *image, LbOperation *filter);

/* Lists each object of @map that is not listed yet. */
void lb_segmentation_list_objects (LbSegmentation *self, const LbTileMap *map);
/* A GArray of LbLabel, or NULL where there are none. */
GArray *lb_segmentation_list_locked (const LbSegmentation *self, gboolean hidden_too);

/* The memory that @self holds and @other does not. */
gsize lb_segmentation_bytes_beyond (const LbSegmentation *self, const LbSegmentation *other);
