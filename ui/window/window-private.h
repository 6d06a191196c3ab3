/* Shared by window.c and the files that hold the window's actions. */
#pragma once

#include "panels/filter-panel.h"
#include "widgets/widgets.h"
#include "window-state.h"
#include "window/window.h"

struct _LbWindow
{
  AdwApplicationWindow parent_instance;
  LbWindowState *state;

  AdwWindowTitle *title;
  GtkWidget *folder_buttons, *history_buttons, *sidebar, *tool_strip;
  GtkOverlay *overlay;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  GtkBox *picture_column;
  AdwViewStack *panels;
  GMenu *recent_section, *formats_section;

  LbFilterPanel *filter_panel;
  GtkWindow *measurements;
  AdwToast *toast; /* weak */
  gint64 toast_time;

  /* Opening */
  LbJob *preparation;
  char *seeds; /* for the image that is being opened */

  /* The folder */
  GtkToggleButton *folder_toggle;
  GtkWidget *folder_strip;

  /* Setting the scale */
  gboolean awaits_scale_bar;
  LbTool tool_before_scale_bar;

  gboolean may_close;
};

/* The toast is borrowed. */
AdwToast *lb_window_show_message (LbWindow *self, const char *text);
/* Shows the welcome page, the editor, or nothing while the first image loads. */
void lb_window_update_page (LbWindow *self);

/* Each adds its actions, and keeps them enabled when they can be used. */
void lb_window_init_editing (LbWindow *self);
void lb_window_init_opening (LbWindow *self);
void lb_window_init_importing (LbWindow *self);
void lb_window_init_saving (LbWindow *self);
void lb_window_init_exporting (LbWindow *self);
void lb_window_init_folder (LbWindow *self);
void lb_window_init_scaling (LbWindow *self);
void lb_window_init_network (LbWindow *self);

/* Opens @path as a data set if it is a folder whose LbSeries are mostly single files. */
gboolean lb_window_open_if_data_set (LbWindow *self, const char *path, GPtrArray *series);

/* Enables the actions in @names, which ends with NULL, only while a document is open. */
void lb_window_need_document (LbWindow *self, const char *const *names);

/* Whether closing has to wait for the user's answer about unsaved work. */
gboolean lb_window_ask_before_closing (LbWindow *self);
