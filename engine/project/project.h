/* The project file, which docs/projects.md describes. Any thread may read or write one. */
#pragma once

#include "io/atomic-file.h"
#include "segmentation/segmentation.h"

#define LB_PROJECT_ENDING ".levelbrush"
#define LB_PROJECT_VERSION 1

typedef struct
{
  LbImage *image;   /* as its file has it; NULL where that was not found */
  char *image_path; /* absolute; NULL where the project holds the image itself */
  char *series;     /* which one, where that is a DICOM folder; NULL for its largest */
  LbImageInfo info; /* of that image, found or not */
  LbSegmentation *segmentation;
  LbOperation *model; /* with its settings; may be NULL */
  int channel;        /* from 0, or LB_ALL_CHANNELS */
  int time_point;
  char *original_path; /* in a recovery copy, the project that it stands in for, if any */
} LbProject;

/* @image_path and @segmentation may be NULL, for no file and no work yet. */
LbProject *lb_project_new (LbImage *image, const char *image_path, LbSegmentation *segmentation);
LbProject *lb_project_copy (const LbProject *self);
void lb_project_free (LbProject *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbProject, lb_project_free)

/* By its content, or failing that its ending. */
gboolean lb_looks_like_project (const char *path);
gboolean lb_is_project_ending (const char *path);

/* Reads the work, and the image: from @image_path if given, else from where the project says.
 * Unless @needs_image, one that cannot be found is only a warning. @job may be NULL. */
LbProject *lb_project_read (const char *path, const char *image_path, gboolean needs_image,
                            LbJob *job, GError **error);

/* Remembers what the last write encoded, so that saving again costs only what has changed. One
 * thread at a time may use it. */
typedef struct _LbProjectCache LbProjectCache;

LbProjectCache *lb_project_cache_new (void);
void lb_project_cache_free (LbProjectCache *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbProjectCache, lb_project_cache_free)

/* @self must have its image or that image's path; with the path alone, no checksum is stored.
 * @cache may be NULL. */
gboolean lb_project_stage (const LbProject *self, LbStaging *staging, const char *path,
                           LbProjectCache *cache, GError **error);
gboolean lb_project_write (const LbProject *self, const char *path, LbProjectCache *cache,
                           GError **error);
