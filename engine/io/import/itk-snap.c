/* ITK-SNAP's label descriptions. Each line has a label's number, red, green, blue, opacity, whether
 * it shows in slices and as a mesh, and its name in quotes. */
#include "io/import/readers.h"

#define MAX_LINE 4096

enum
{
  NUMBER,
  RED,
  GREEN,
  BLUE,
  OPACITY,
  IS_VISIBLE,
  HAS_MESH,
  N_FIELDS,
};

typedef struct
{
  const guint8 *at, *end;
  int number;
  char line[MAX_LINE];
} Lines;

static void
start_lines (Lines *self, const guint8 *data, gsize size)
{
  self->at = data + (lb_has_magic (data, size, 0, "\xef\xbb\xbf", 3) ? 3 : 0);
  self->end = data + size;
  self->number = 0;
}

/* Goes to the next line that is neither blank nor a comment. */
static gboolean
next_line (Lines *self)
{
  while (self->at < self->end)
    {
      gsize length = 0;
      for (; self->at < self->end && *self->at != '\n' && *self->at != '\r'; self->at++)
        if (length + 1 < MAX_LINE)
          self->line[length++] = (char) *self->at;
      self->line[length] = '\0';
      self->at += lb_has_magic (self->at, self->end - self->at, 0, "\r\n", 2);
      self->at += self->at < self->end;
      self->number += self->number < G_MAXINT;
      if (*g_strstrip (self->line) != '\0' && *self->line != '#')
        return TRUE;
    }
  return FALSE;
}

/* Returns the name, within @line, or NULL. */
static const char *
parse_line (char *line, double fields[N_FIELDS])
{
  for (int i = 0; i < N_FIELDS; i++)
    {
      char *start = line;
      fields[i] = g_ascii_strtod (start, &line);
      if (line == start || !(fields[i] >= 0 && fields[i] <= (i == NUMBER ? G_MAXINT : 255)))
        return NULL;
    }
  char *closing = strrchr (g_strchug (line), '"');
  if (*line != '"' || closing == line)
    return NULL;
  *closing = '\0';
  return line + 1;
}

static gboolean
read_descriptions (const LbSource *source, LbDrawing *drawing, GError **error)
{
  Lines lines;
  drawing->has_names_only = TRUE;
  for (start_lines (&lines, source->data, source->size); next_line (&lines);)
    {
      double fields[N_FIELDS];
      const char *name = parse_line (lines.line, fields);
      if (name == NULL)
        return lb_fail (
            error, LB_ERROR_FORMAT,
            _ ("Line %d does not describe a label by seven numbers and a name in quotes"),
            lines.number);
      if (fields[NUMBER] < 1)
        continue;

      LbDrawnObject *object = lb_drawing_get_object (drawing, floor (fields[NUMBER]), error);
      if (object == NULL)
        return FALSE;
      lb_object_info_set_name (&object->info, name);
      lb_drawn_object_set_color (object, (LbColor) fields[RED] << 16 | (LbColor) fields[GREEN] << 8
                                             | (LbColor) fields[BLUE]);
      object->info.hidden = fields[IS_VISIBLE] == 0;
    }
  return TRUE;
}

static gboolean
sniff_descriptions (const guint8 *data, gsize size)
{
  Lines lines;
  double fields[N_FIELDS];
  start_lines (&lines, data, MIN (size, LB_SNIFF_SIZE));
  return next_line (&lines) && parse_line (lines.line, fields) != NULL;
}

const LbObjectFormat lb_objects_itk_snap = { { "label" }, sniff_descriptions, read_descriptions };
