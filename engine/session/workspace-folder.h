/* The folder of the workspace's present image, as a data set. */
#pragma once

#include "project/data-set.h"
#include "session/workspace.h"

/* Its images; NULL until they are listed, which "notify::has-next" tells, as it does each step. */
const char *const *lb_workspace_get_images (LbWorkspace *self);
/* Of the present one among them, or -1. */
int lb_workspace_get_position (LbWorkspace *self);

/* The paths of the images that have objects or a project in this workspace, as a set. */
GHashTable *lb_workspace_list_worked_on (LbWorkspace *self);

/* That work, for the images of @folder, as it stands; NULL while an edit is being computed. */
LbDataSet *lb_workspace_gather (LbWorkspace *self, const char *folder);
