/* The images of the present one's folder as a row of thumbnails, with a tick on those that have
 * been worked on. A click asks for "win.step-in-folder". While it is hidden, it reads nothing. */
#pragma once

#include "window-state.h"

#define LB_TYPE_FOLDER_STRIP (lb_folder_strip_get_type ())
G_DECLARE_FINAL_TYPE (LbFolderStrip, lb_folder_strip, LB, FOLDER_STRIP, GtkBox)

GtkWidget *lb_folder_strip_new (LbWindowState *state);
