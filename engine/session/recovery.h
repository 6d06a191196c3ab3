/* Copies of unsaved work, from which it comes back after a crash. Each running workspace has a
 * folder of projects, and holds a lock on it; a folder that nobody has locked was left behind. */
#pragma once

#include "project/project.h"

#define LB_TYPE_RECOVERY (lb_recovery_get_type ())
G_DECLARE_FINAL_TYPE (LbRecovery, lb_recovery, LB, RECOVERY, GObject)

/* Main thread only. It emits "stored" () after each write, and "failed" (const char *) the first
 * time that a copy cannot be written.
 */
LbRecovery *lb_recovery_new (const char *root);
/* A path for the copy of one document. */
char *lb_recovery_name_copy (LbRecovery *self, const char *title);
/* Writes @segmentation, which it takes, on another thread, as a stand-in for @project. NULL removes
 * the copy. The last call wins. */
void lb_recovery_store (LbRecovery *self, const char *path, LbSegmentation *segmentation,
                        const LbKnownFile *project);
/* Whether the file has what was last stored. */
gboolean lb_recovery_holds (LbRecovery *self, const char *path);
/* Moves a copy that was left behind to *@path, or if that fails, makes *@path its name. */
void lb_recovery_adopt (LbRecovery *self, const char *orphan, char **path);
/* Removes every copy, and writes no more. */
void lb_recovery_close (LbRecovery *self);

/* The copies under @root that were left behind, newest first. */
GStrv lb_recovery_list_orphans (const char *root);
char *lb_recovery_get_title (const char *copy);
void lb_recovery_discard (const char *orphan);
