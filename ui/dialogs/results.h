/* A copy of a document's labels, names and colours, which another thread may read. */
#pragma once

#include "io/export/export.h"
#include "session/document.h"

LbExport *lb_results_new (LbDocument *document);
void lb_results_free (LbExport *self);

/* Whether @format can hold @document's objects. */
gboolean lb_results_fit (LbDocument *document, const LbExportFormat *format);
