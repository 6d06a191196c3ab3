#include "project/outputs.h"

#include "project/project.h"

gboolean
lb_check_output_ending (const char *path, GError **error)
{
  return lb_is_project_ending (path) || lb_export_check_ending (path, error);
}

static gboolean
check_target (const LbSegmentation *segmentation, const LbConsent *consent, const char *path,
              GError **error)
{
  g_autoptr (GHashTable) image = lb_inputs_new ();
  lb_inputs_add (image, segmentation->source_path);
  return lb_consent_check (
             &(LbConsent){ .is_named = TRUE, .is_forced = consent->is_forced, .inputs = image },
             path, error)
         && lb_consent_check (consent, path, error);
}

gboolean
lb_outputs_check (const LbOutputs *self, const LbSegmentation *segmentation,
                  const LbConsent *consent, GError **error)
{
  for (const char *const *path = self->paths; *path != NULL; path++)
    if (!check_target (segmentation, consent, *path, error)
        || !(lb_is_project_ending (*path)
             || lb_segmentation_check_result (segmentation, self->selection, self->result, *path,
                                              error)))
      return FALSE;
  return self->phi_path == NULL
         || (check_target (segmentation, consent, self->phi_path, error)
             && lb_segmentation_check_result (segmentation, self->selection, LB_RESULT_PHI,
                                              self->phi_path, error));
}

gboolean
lb_outputs_stage (const LbOutputs *self, const LbSegmentation *segmentation, LbStaging *staging,
                  LbJob *job, GError **error)
{
  for (const char *const *path = self->paths; *path != NULL; path++)
    if (lb_is_project_ending (*path)
            ? !lb_project_stage (segmentation, staging, *path, NULL, NULL, error)
            : !lb_segmentation_stage_result (segmentation, self->selection, self->result, staging,
                                             *path, job, error))
      return FALSE;
  return (self->phi_path == NULL
          || lb_segmentation_stage_result (segmentation, self->selection, LB_RESULT_PHI, staging,
                                           self->phi_path, job, error))
         && lb_job_check (job, error);
}

gboolean
lb_outputs_write (const LbOutputs *self, const LbSegmentation *segmentation,
                  const LbConsent *consent, LbJob *job, GError **error)
{
  g_autoptr (LbStaging) staging = lb_staging_new ();
  return lb_outputs_check (self, segmentation, consent, error)
         && lb_outputs_stage (self, segmentation, staging, job, error)
         && lb_staging_commit (staging, error);
}

/**
 * lb_segmentation_save:
 * @self: a segmentation
 * @path: (type filename): its ending chooses labels, outlines, a table, surfaces or a project
 * @job: (nullable): can cancel
 * @error: where to put a failure
 *
 * Replaces the file, unless it is the segmentation's own image.
 *
 * Returns: whether it worked
 */
gboolean
lb_segmentation_save (const LbSegmentation *self, const char *path, LbJob *job, GError **error)
{
  g_return_val_if_fail (self != NULL && path != NULL, FALSE);

  LbOutputs outputs = { (const char *[]){ path, NULL }, .selection = LB_SELECT_ALL };
  return lb_outputs_write (&outputs, self, &(LbConsent){ .is_named = TRUE }, job, error);
}
