/* The project file, which docs/projects.md describes. Any thread may read or write one. */
#pragma once

#include "io/atomic-file.h"
#include "io/overwrite.h"
#include "segmentation/segmentation.h"

#define LB_PROJECT_ENDING ".levelbrush"
/* Only a project of a slide or of a region has version 2, so that release 1.0 opens the others. */
#define LB_PROJECT_VERSION 2

/* By its content, or failing that its ending. */
gboolean lb_looks_like_project (const char *path);
gboolean lb_is_project_ending (const char *path);

/* Reads the project, and its image: from @image_path if given, else from where the project says,
 * and then one that cannot be used is only a warning. A recovery copy says in @recovers which
 * project it stands in for. @recovers and @job may be NULL. */
LbSegmentation *lb_project_read (const char *path, const char *image_path, LbKnownFile *recovers,
                                 LbJob *job, GError **error);
/* For saving it elsewhere: an image that has a file stays unread, and keeps its checksum. */
LbSegmentation *lb_project_read_without_image (const char *path, LbJob *job, GError **error);
/* Whether the project is one of that image, as far as names tell. A NULL @series is any. @error is
 * set only where the project cannot be read. */
gboolean lb_project_names_image (const char *path, const char *image_path, const char *series,
                                 GError **error);

/* Remembers what the last write encoded, so that saving again costs only what has changed. One
 * thread at a time may use it. */
typedef struct _LbProjectCache LbProjectCache;

LbProjectCache *lb_project_cache_new (void);
void lb_project_cache_free (LbProjectCache *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (LbProjectCache, lb_project_cache_free)

/* Fails for a segmentation that has neither an image nor its path. @recovers and @cache may be
 * NULL. */
gboolean lb_project_stage (const LbSegmentation *segmentation, LbStaging *staging, const char *path,
                           const LbKnownFile *recovers, LbProjectCache *cache, GError **error);
