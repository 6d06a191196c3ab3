#pragma once

#include <adwaita.h>

#define LB_TYPE_WINDOW (lb_window_get_type ())
G_DECLARE_FINAL_TYPE (LbWindow, lb_window, LB, WINDOW, AdwApplicationWindow)

LbWindow *lb_window_new (GtkApplication *application);

/* @file is an image, a project or a folder. @seeds is the path of a seeds file, or NULL. */
void lb_window_open (LbWindow *self, GFile *file, const char *seeds);
void lb_window_open_sample (LbWindow *self, const char *seeds);

/* Asks whether to bring back the work that a crash left behind, if there is any. */
void lb_window_offer_recovery (LbWindow *self);
