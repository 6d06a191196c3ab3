/* Lines and labels that can be read on any picture, light or dark. */
#pragma once

#include "core/palette.h"
#include "gl/viewport.h"

#include <gtk/gtk.h>

#define LB_WHITE 0xffffff

GdkRGBA lb_rgba (LbColor color, float alpha);

/* The label's box has @at at @align_x and @align_y (0 to 1) of its size, but stays in @widget. */
void lb_guide_text (GtkWidget *widget, GtkSnapshot *snapshot, const char *text, LbScreenPoint at,
                    double align_x, double align_y);
void lb_guide_bar (GtkSnapshot *snapshot, double x, double y, double width, double height,
                   LbColor color);
/* The outline of a box, or of the ellipse in it. */
void lb_guide_frame (GtkSnapshot *snapshot, LbScreenPoint a, LbScreenPoint b, gboolean is_round,
                     LbColor color);
void lb_guide_path (GtkWidget *widget, GtkSnapshot *snapshot, const LbScreenPoint *points,
                    guint count, LbColor color);
/* Shows that @widget takes the keys, to those who came by them. */
void lb_guide_focus (GtkWidget *widget, GtkSnapshot *snapshot);

/* The letter for where a @direction in the patient leads: L, R, P, A, S or I. */
const char *lb_anatomical_letter (const double direction[3], gboolean reversed);
