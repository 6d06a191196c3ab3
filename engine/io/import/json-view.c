#include "io/import/json-view.h"

#define MAX_NESTING 64

typedef struct
{
  const char *at, *end;
} Checker;

static char
peek (Checker *text)
{
  while (text->at < text->end && g_ascii_isspace (*text->at))
    text->at++;
  return text->at < text->end ? *text->at : '\0';
}

static gboolean
take (Checker *text, char wanted)
{
  gboolean found = peek (text) == wanted;
  text->at += found;
  return found;
}

static gboolean
check_string (Checker *text)
{
  if (!take (text, '"'))
    return FALSE;
  for (; text->at < text->end && *text->at != '"' && *text->at != '\0'; text->at++)
    text->at += *text->at == '\\' && text->at + 1 < text->end;
  return take (text, '"');
}

static gboolean
is_in_word (char c)
{
  return g_ascii_isalnum (c) || c == '-' || c == '+' || c == '.';
}

/* A number's digits are judged when it is read. */
static gboolean
check_word (Checker *text)
{
  const char *start = text->at;
  while (text->at < text->end && is_in_word (*text->at))
    text->at++;
  return text->at > start && strchr ("-0123456789tfnNI", *start) != NULL;
}

static gboolean
check_value (Checker *text, int depth)
{
  char first = peek (text), closer = first == '{' ? '}' : ']';
  if (first != '{' && first != '[')
    return first == '"' ? check_string (text) : check_word (text);

  text->at++;
  if (take (text, closer))
    return TRUE;
  do
    if (depth == MAX_NESTING || (first == '{' && !(check_string (text) && take (text, ':')))
        || !check_value (text, depth + 1))
      return FALSE;
  while (take (text, ','));
  return take (text, closer);
}

static gboolean
find_root (const guint8 *data, gsize size, Checker *text)
{
  const char *start = size > 0 ? (const char *) data : "";
  *text = (Checker){ start, start + size };
  if (size >= 3 && memcmp (data, "\xef\xbb\xbf", 3) == 0)
    text->at += 3;
  char first = peek (text);
  return first == '{' || first == '[';
}

LbJson
lb_json_view (const guint8 *data, gsize size, GError **error)
{
  Checker text;
  LbJson root = find_root (data, size, &text) ? text.at : NULL;
  if (root != NULL && check_value (&text, 0) && peek (&text) == '\0')
    return root;

  int line = 1;
  for (const char *c = text.end - size; c < text.at; c++)
    line += *c == '\n' && line < G_MAXINT;
  lb_fail (error, LB_ERROR_FORMAT, _ ("It is not valid JSON (line %d)"), line);
  return NULL;
}

gboolean
lb_json_mentions (const guint8 *data, gsize size, const char *word)
{
  Checker text;
  return find_root (data, size, &text) && memmem (data, size, word, strlen (word)) != NULL;
}

/* From here on the text is sound, so a closing bracket ends every walk. */

static const char *
skip_space (const char *at)
{
  while (g_ascii_isspace (*at))
    at++;
  return at;
}

/* Returns the closing quote. */
static const char *
end_of_string (const char *at)
{
  for (at++; *at != '"'; at++)
    at += *at == '\\';
  return at;
}

LbJson
lb_json_next (LbJson element)
{
  int depth = 0;
  for (const char *at = element; at != NULL; at++)
    if (*at == '"')
      at = end_of_string (at);
    else if (*at == '[' || *at == '{')
      depth++;
    else if ((*at == ']' || *at == '}') && depth-- == 0)
      break;
    else if (*at == ',' && depth == 0)
      return skip_space (at + 1);
  return NULL;
}

LbJson
lb_json_first (LbJson list)
{
  LbJson first = lb_json_is_list (list) ? skip_space (list + 1) : NULL;
  return first != NULL && *first != ']' ? first : NULL;
}

LbJson
lb_json_member (LbJson object, const char *key)
{
  LbJson name = lb_json_is_object (object) ? skip_space (object + 1) : NULL;
  while (name != NULL && *name == '"')
    {
      LbJson value = skip_space (skip_space (end_of_string (name) + 1) + 1);
      if (lb_json_equals (name, key))
        return *value == 'n' ? NULL : value;
      name = lb_json_next (value);
    }
  return NULL;
}

gboolean
lb_json_equals (LbJson value, const char *text)
{
  if (value == NULL || *value++ != '"')
    return FALSE;
  while (*text != '\0' && *value == *text)
    value++, text++;
  return *text == '\0' && *value == '"';
}

double
lb_json_number (LbJson value)
{
  char word[64], *end;
  gsize length = 0;
  for (; value != NULL && length + 1 < sizeof word && is_in_word (value[length]); length++)
    word[length] = value[length];
  word[length] = '\0';
  double number = g_ascii_strtod (word, &end);
  return length > 0 && *end == '\0' ? number : NAN;
}

int
lb_json_index (LbJson value, int fallback)
{
  double number = lb_json_number (value);
  return number >= 0 ? (int) MIN (number, LB_MAX_SIDE + 1) : fallback;
}

/* The value of @count hexadecimal digits, or -1. */
static int
read_hex (const char *at, int count)
{
  int value = 0;
  for (int i = 0; i < count && value >= 0; i++)
    value = g_ascii_isxdigit (at[i]) ? 16 * value + g_ascii_xdigit_value (at[i]) : -1;
  return value;
}

/* @at follows a backslash. Returns the escape's last character. */
static const char *
append_escape (GString *text, const char *at)
{
  static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
  int unit = *at == 'u' ? read_hex (at + 1, 4) : -1;
  if (unit < 0)
    {
      const char *letter = strchr (letters, *at);
      g_string_append_c (text, letter ? meanings[letter - letters] : *at);
      return at;
    }

  at += 4;
  int low = unit >> 10 == 0x36 && at[1] == '\\' && at[2] == 'u' ? read_hex (at + 3, 4) : 0;
  if (low >> 10 == 0x37)
    {
      unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
      at += 6;
    }
  g_string_append_unichar (text, unit > 0 && g_unichar_validate (unit) ? unit : 0xfffd);
  return at;
}

static char *
unescape (LbJson value, gsize most)
{
  if (value == NULL || *value != '"')
    return NULL;

  GString *text = g_string_new (NULL);
  for (const char *at = value + 1; *at != '"' && text->len < most; at++)
    if (*at == '\\')
      at = append_escape (text, at + 1);
    else
      g_string_append_c (text, *at);
  return g_string_free (text, FALSE);
}

char *
lb_json_text (LbJson value)
{
  return unescape (value, LB_JSON_MAX_TEXT);
}

gboolean
lb_json_long_text (LbJson value, char **text, GError **error)
{
  gssize length = value != NULL && *value == '"' ? end_of_string (value) - value : 0;
  gboolean fits = lb_memory_check (3.0 * (double) length, error);
  *text = fits ? unescape (value, G_MAXSIZE) : NULL;
  return fits;
}

gboolean
lb_json_color (LbJson value, guint32 *color)
{
  double packed = lb_json_number (value);
  if (value != NULL && value[0] == '"' && value[1] == '#' && read_hex (value + 2, 6) >= 0)
    packed = read_hex (value + 2, 6);

  LbJson part = lb_json_first (value);
  for (int i = 0; i < 3 && lb_json_is_list (value); i++, part = lb_json_next (part))
    {
      double level = lb_json_number (part);
      packed = (i > 0 ? 256 * packed : 0) + (level >= 0 && level <= 255 ? round (level) : NAN);
    }
  if (!(fabs (packed) <= G_MAXUINT32))
    return FALSE;
  *color = (guint32) (gint64) packed & 0xffffff;
  return TRUE;
}
