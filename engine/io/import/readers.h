/* The reader of each format of objects. */
#pragma once

#include "io/format.h"
#include "io/import/drawing.h"

typedef struct
{
  const char *endings[3]; /* without the first dot */
  /* Is given the whole file, but looks at little of it. */
  gboolean (*sniff) (const guint8 *data, gsize size);
  /* Errors give the cause alone; the caller adds the file's name. */
  gboolean (*read) (const LbSource *source, LbDrawing *drawing, GError **error);
} LbObjectFormat;

extern const LbObjectFormat lb_objects_geojson;
