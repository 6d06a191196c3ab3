/* A segmentation into files of any kind, projects among them: the end of the window's export, of
 * the commands, of a batch and of a script. */
#pragma once

#include "io/overwrite.h"
#include "segmentation/results.h"

typedef struct
{
  const char *const *paths; /* in the formats of their endings; ends with NULL */
  LbResult result;          /* what they hold, unless they are projects */
  const char *phi_path;     /* one more, for phi; may be NULL */
  LbSelection selection;    /* a project holds everything in any case */
} LbOutputs;

/* Whether the ending is that of a project or of an export. This needs no input. */
gboolean lb_check_output_ending (const char *path, GError **error);

/* For asking before the work starts: whether the formats hold such results, and the files may be
 * replaced. The segmentation's own image counts as an input. */
gboolean lb_outputs_check (const LbOutputs *self, const LbSegmentation *segmentation,
                           const LbConsent *consent, GError **error);
/* Adds them to @staging, for a caller that has more to do before it commits. */
gboolean lb_outputs_stage (const LbOutputs *self, const LbSegmentation *segmentation,
                           LbStaging *staging, LbJob *job, GError **error);
/* Writes all of them or none. @job may be NULL. */
gboolean lb_outputs_write (const LbOutputs *self, const LbSegmentation *segmentation,
                           const LbConsent *consent, LbJob *job, GError **error);
