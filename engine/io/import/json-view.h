/* JSON read where it lies. Outlines run to many millions of numbers, and JSON-GLib's tree takes
 * some forty times the size of their text, which it cannot allocate fallibly.
 *
 * A value is the address of its first character, in a text that lb_json_view() has checked. NULL is
 * a missing value, which every function accepts and treats like one of the wrong kind. */
#pragma once

#include "core/memory.h"

typedef const char *LbJson;

/* The text's object or list. Python's NaN and Infinity pass for numbers. */
LbJson lb_json_view (const guint8 *data, gsize size, GError **error);
/* Whether the text starts like JSON, and has @word in it. */
gboolean lb_json_mentions (const guint8 *data, gsize size, const char *word);

LbJson lb_json_member (LbJson object, const char *key);
LbJson lb_json_first (LbJson list);
LbJson lb_json_next (LbJson element);

static inline gboolean
lb_json_is_list (LbJson value)
{
  return value != NULL && *value == '[';
}

static inline gboolean
lb_json_is_object (LbJson value)
{
  return value != NULL && *value == '{';
}

/* NaN for anything else. */
double lb_json_number (LbJson value);
/* A number from 0 to a little beyond LB_MAX_SIDE, where larger ones stop; else @fallback. */
int lb_json_index (LbJson value, int fallback);
/* Whether it is this string, written without escapes. */
gboolean lb_json_equals (LbJson value, const char *text);
/* The string, cut after LB_JSON_MAX_TEXT bytes; NULL for anything else. */
#define LB_JSON_MAX_TEXT 65536
char *lb_json_text (LbJson value);
/* The same without the limit. */
gboolean lb_json_long_text (LbJson value, char **text, GError **error);
/* [red, green, blue], "#rrggbb" or Java's packed integer. */
gboolean lb_json_color (LbJson value, guint32 *color);
