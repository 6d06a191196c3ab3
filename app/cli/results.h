/* Writing objects to whatever files -o names: the end of both segment and export. */
#pragma once

#include "cli.h"
#include "project/project.h"

/* The first needs no input, and finds wrong usage; the second needs the labels' size. */
gboolean cli_check_result_endings (const char *const *outputs, GError **error);
gboolean cli_check_results_fit (const char *const *outputs, LbExtent extent, int n_time_points,
                                GError **error);
gboolean cli_wants_project (Cli *cli);

/* Notes --spacing, --unit and --channel in the project. */
void cli_note_choices (Cli *cli, LbProject *project);
/* Stages every -o. A project gets all of @project; any other file gets @count time points from
 * @first. @image has just those, for the table, and may be NULL. */
gboolean cli_stage_results (Cli *cli, LbStaging *staging, const LbProject *project, int first,
                            int count, LbImage *image, GError **error);
/* Adds "inside" and "objects" for those time points. */
void cli_count_results (const LbSegmentation *segmentation, int first, int count,
                        JsonObject *report);
