#pragma once

#include "io/format.h"

gboolean lb_tiff_write (const LbSink *sink, GError **error);
