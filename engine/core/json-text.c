#include "core/json-text.h"

char *
lb_json_to_text (JsonNode *node, gboolean pretty)
{
  char *text = json_to_string (node, pretty), *kept = text;
  gboolean in_string = FALSE, in_exponent = FALSE;
  for (const char *c = text; *c != '\0'; c++)
    {
      if (in_exponent && *c == '.')
        {
          c++;
          continue;
        }
      in_string ^= *c == '"';
      in_exponent = !in_string && (*c == 'e' || (in_exponent && strchr ("+-0123456789", *c)));
      if (in_string && *c == '\\')
        *kept++ = *c++;
      *kept++ = *c;
    }
  *kept = '\0';
  return text;
}
