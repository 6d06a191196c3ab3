/* A button for each pointer tool. */
#pragma once

#include "window-state.h"

typedef struct
{
  const char *nick; /* of its LbTool */
  const char *key;
  const char *title; /* marked with N_() */
  const char *icon;  /* NULL where the button is in a panel */
  const char *group; /* the title of the group that it starts, or NULL */
  /* If given, the button shows only for such images, or while the tool is in hand. */
  gboolean (*suits) (const LbImage *image);
} LbToolInfo;

/* Ends with a NULL nick. */
extern const LbToolInfo lb_tools[];

#define LB_TYPE_TOOL_STRIP (lb_tool_strip_get_type ())
G_DECLARE_FINAL_TYPE (LbToolStrip, lb_tool_strip, LB, TOOL_STRIP, AdwBin)

void lb_tool_strip_follow (LbToolStrip *self, LbWindowState *state);
