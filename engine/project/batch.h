/* A recipe over many images, into one folder. */
#pragma once

#include "project/recipe-run.h"
#include "segmentation/portion.h"

#define LB_BATCH_TABLE "measurements.csv"

typedef enum
{
  LB_BATCH_WAITING, /* or another part's */
  LB_BATCH_DONE,
  LB_BATCH_KEPT, /* an earlier run did it, and nothing has changed since */
  LB_BATCH_FAILED,
} LbBatchState;

typedef struct
{
  char *path;   /* a file, or a folder of DICOM files */
  char *series; /* the id of one series of such a folder, or NULL */
  GStrv files;  /* that the image is read from */
  char *title;  /* in the table: as little of the path as tells it from the others */
  char *stem;   /* of its outputs' names; no two are alike */

  LbBatchState state;
  GError *error;
  LbTable *table; /* its rows */
  guint objects;
} LbBatchItem;

/* Called as each item ends, from any thread, one call at a time. */
typedef void (*LbBatchFunc) (const LbBatchItem *item, gpointer data);

typedef struct
{
  const LbRecipe *recipe;
  char *folder;
  GPtrArray *items; /* of LbBatchItem */

  /* Set these before running. */
  int time_point;        /* LB_ALL_TIME_POINTS at first */
  int threads;           /* images at once; 0 chooses */
  guint64 device_memory; /* for them all; 0 for no limit */
  gboolean restart;      /* keep nothing of earlier runs */
  gboolean is_forced;    /* replace any file; see io/overwrite.h */
  int series;            /* of each file that holds several images, from 1; 0 for the first */
  LbRegionChoice region; /* of each image */
  int part, n_parts; /* the share of the items that this program does, from 0; 0 of 1 at first */
  LbBatchFunc on_item;
  gpointer data;

  /* After running. */
  gboolean is_complete; /* every part has ended */
  gboolean has_table;
  guint objects; /* in that table */
  char *network; /* the name of the one that the job allowed, or NULL */
} LbBatch;

/* A folder among @inputs stands for its images, and neither the recipe's seed files nor what
 * earlier runs wrote to @folder are inputs. */
LbBatch *lb_batch_new (const LbRecipe *recipe, const char *const *inputs, const char *folder,
                       GError **error);
void lb_batch_free (LbBatch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbBatch, lb_batch_free)

/* The paths that an item's exports go to. */
GStrv lb_batch_item_outputs (const LbBatch *self, const LbBatchItem *item);
/* Fails where an output would replace an image or a seed file of the batch. */
gboolean lb_batch_check_outputs (const LbBatch *self, GError **error);

/* Goes on past an item that fails, and writes the table of those that did not. Of several parts,
 * the last to end writes it. Fails only when cancelled, where an output is an input, or when the
 * folder or the table cannot be written. */
gboolean lb_batch_run (LbBatch *self, LbJob *job, GError **error);
