#include "analysis/find/finder.h"
#include "analysis/find/prompting.h"
#include "analysis/find/proposals.h"

static gboolean
check_image (const LbFinder *self, const LbImageInfo *info, GError **error)
{
  if (info->channels != (int) self->channels)
    return lb_fail (error, LB_ERROR_INVALID,
                    _ ("The number of channels is %d, but the examples' image had %d"),
                    info->channels, (int) self->channels);
  if ((info->extent.depth > 1) != (self->dimensions == 3))
    return lb_fail (error, LB_ERROR_INVALID, "%s",
                    info->extent.depth > 1
                        ? _ ("This is a volume, but the examples' image was flat")
                        : _ ("This image is flat, but the examples' was a volume"));
  return TRUE;
}

LbProposals *
lb_finder_find (const LbFinder *self, const LbSearch *search, LbJob *job, GError **error)
{
  const LbImageInfo *info = &search->image->info;
  if (!lb_search_check (search, error) || !check_image (self, info, error))
    return NULL;
  if (self->diameter == 0)
    return lb_proposals_new (info->extent, 0, error);

  lb_job_set_progress (job, 0);
  LbLevels levels =
      search->keeps_levels
          ? self->levels
          : lb_levels_adapt (&self->levels, search->image, (float) info->type == self->sample_type);
  g_autoptr (LbScaleSpace) space =
      lb_scale_space_new (search->image, &levels, self->diameter, job, error);
  if (space == NULL)
    return NULL;
  gboolean with_network =
      lb_finder_uses_network (self) && search->network && space->dimensions == 2;
  double share = with_network ? 0.1 : 0.9;
  g_autoptr (LbRanking) ranking = lb_ranking_new (lb_search_rankers (search), space,
                                                  self->classifier, &self->reference, job, error);
  lb_job_set_progress (job, share / 3);
  g_autoptr (GPtrArray) plain = ranking ? lb_candidates_gather (ranking, job, error) : NULL;
  if (plain == NULL)
    return NULL;
  lb_job_set_progress (job, share);

  LbViews views = lb_views_lay_out (search->network, search->image, &levels, self->diameter);
  g_autoptr (GPtrArray) candidates =
      with_network ? lb_prompt_for_candidates (search, &views, &self->appearance, ranking, plain,
                                               share, job, error)
                   : g_ptr_array_ref (plain);
  LbProposals *proposals =
      candidates ? lb_proposals_choose (search, ranking, candidates, job, error) : NULL;
  if (proposals != NULL)
    lb_job_set_progress (job, 1);
  return proposals;
}
