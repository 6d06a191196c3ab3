/* Between the flags and a segmentation: what segment and export share. */
#pragma once

#include "cli.h"
#include "project/outputs.h"

/* This needs no input, and finds wrong usage. */
gboolean cli_check_result_endings (const char *const *outputs, GError **error);

/* Applies --frame, --channel, --spacing, --unit and --frame-interval. */
gboolean cli_apply_choices (Cli *cli, LbSegmentation *segmentation, GError **error);

/* The files of -o and --phi, for one time point or for all. A chosen channel is the one measured.
 */
LbOutputs cli_outputs (Cli *cli, int time_point);
gboolean cli_check_results (Cli *cli, const LbOutputs *outputs, const LbSegmentation *segmentation,
                            GError **error);
gboolean cli_write_results (Cli *cli, const LbOutputs *outputs, const LbSegmentation *segmentation,
                            GError **error);
/* Adds "inside" and "objects". */
void cli_count_results (const LbOutputs *outputs, const LbSegmentation *segmentation,
                        JsonObject *report);
