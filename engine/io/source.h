/* What a reader reads from, and the list of images that it may find there.
 *
 * A user's file is never mapped into memory: if it were shortened meanwhile, touching the lost
 * pages would end the process. */
#pragma once

#include "core/file-errors.h"
#include "io/image-file.h"
#include "ops/job.h"

/* Enough of a file's start to tell its format. */
#define LB_SNIFF_SIZE 4096

typedef struct
{
  const char *path;      /* NULL where the content is in memory only */
  const char *series;    /* the id of the image that is wanted; NULL for the first */
  gboolean wants_labels; /* keep a palette's indices */
  LbJob *job;

  /* Opening sets these. A folder has none of them. */
  FILE *file; /* at its start */
  gsize size;
  guint8 start[LB_SNIFF_SIZE]; /* with zeros beyond @size */
  gint64 modified;

  const guint8 *data; /* all @size bytes and a NUL, once loaded */
} LbSource;

/* Opens the regular file at self->path. */
gboolean lb_source_open (LbSource *self, GError **error);
/* @bytes must outlive the source. */
gboolean lb_source_open_bytes (LbSource *self, GBytes *bytes, GError **error);
/* Reads an open source into memory, for parsers that need all of it at once. */
gboolean lb_source_load (LbSource *self, GError **error);
void lb_source_close (LbSource *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (LbSource, lb_source_close)

/* Fails, as for a truncated file, unless all @count bytes are there. */
gboolean lb_source_read (const LbSource *self, guint64 offset, gpointer to, gsize count,
                         GError **error);
/* Refuses an image beyond the limits, or one whose @stored bytes the file is too short for. */
gboolean lb_source_check (const LbSource *self, const LbImageInfo *info, double stored,
                          GError **error);
/* Fails if the file was written to since it was opened, and then replaces any earlier @error. */
gboolean lb_source_check_unchanged (const LbSource *self, GError **error);

/* An empty list of LbSeries. */
GPtrArray *lb_series_list_new (void);
/* Appends one whose id is its place, counted from 1. @title may be NULL, and need not be valid. */
LbSeries *lb_series_list_add (GPtrArray *list, const char *title, const LbImageInfo *info);
/* The place, from 0, of the wanted one among @count such images. If none was named and there are
 * several, it warns. */
gboolean lb_source_choose (const LbSource *self, guint count, guint *index, GError **error);

/* Reports progress; FALSE once cancelled. */
gboolean lb_report (LbJob *job, gsize done, gsize total, GError **error);
void lb_warn_of_animation (LbJob *job);
/* Like lb_job_warn(), for a job that may be NULL. */
#define lb_warn(job, ...) ((job) != NULL ? lb_job_warn (job, __VA_ARGS__) : (void) 0)
