/* The member "rulers" of a project's index. */
#pragma once

#include "project/project-format.h"

void lb_project_write_rulers (JsonObject *index, const LbSegmentation *segmentation);
/* The segmentation has its time points already. */
gboolean lb_project_read_rulers (JsonObject *index, LbSegmentation *segmentation, GError **error);
