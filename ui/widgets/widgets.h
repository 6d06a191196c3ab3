/* Small things that every panel needs. */
#pragma once

#include "core/common.h"

#include <adwaita.h>

#define LB_RESOURCE(name) "/org/levelbrush/Levelbrush/" name

#define LB_BIND_BOTH_WAYS (G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE)

/* The name that a screen reader speaks. */
void lb_widget_set_name (gpointer widget, const char *name);

/* Names each control under @root after its tooltip or its row, and leaves the scroll wheel to the
 * panel, so that scrolling past a number does not change it. */
void lb_widget_prepare (gpointer root);
/* Hides a stack's page from screen readers while another one shows, which GTK 4.8 does not. */
void lb_widget_prepare_page (GtkWidget *page);

GdkRGBA lb_color_to_rgba (guint32 color);
guint32 lb_color_from_rgba (const GdkRGBA *rgba);

/* In the user's locale, with about @digits significant ones and no exponent for usual sizes. */
char *lb_format_number (double value, int digits);
/* "µm²" for "um" and 2; empty for a @power of 0. */
char *lb_format_unit (const char *unit, int power);

/* The first few of @titles, in quotes, for use in a sentence. */
char *lb_format_titles (GStrv titles);

/* A dialog with a Cancel button; add the other responses, then present it. */
AdwMessageDialog *lb_question_new (gpointer parent, const char *heading, const char *body);

void lb_action_set_enabled (gpointer map, const char *name, gboolean enabled);
