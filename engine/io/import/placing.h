/* Brings objects that were drawn on their file's own grid on to the image's. */
#pragma once

#include "io/import/drawing.h"

/* Does nothing where they lie on the image already, or there is none. */
gboolean lb_import_place (LbImport *import, const LbDrawing *drawing, GError **error);
