/* A button for each pointer tool. */
#pragma once

#include <adwaita.h>

typedef struct
{
  const char *nick; /* of its LbTool */
  const char *key;
  const char *title; /* marked with N_() */
  const char *icon;  /* NULL where the button is in a panel */
  const char *group; /* the title of the group that it starts, or NULL */
} LbToolInfo;

/* Ends with a NULL nick. */
extern const LbToolInfo lb_tools[];

#define LB_TYPE_TOOL_STRIP (lb_tool_strip_get_type ())
G_DECLARE_FINAL_TYPE (LbToolStrip, lb_tool_strip, LB, TOOL_STRIP, AdwBin)
