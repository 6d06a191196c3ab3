/* Opens a driver at run time, so that the program starts without it. */
#pragma once

#include "core/common.h"

typedef struct
{
  const char *name;
  gsize offset; /* of its pointer in the table */
} LbSymbol;

/* Fills @table; FALSE where the library or any symbol is missing. */
gboolean lb_library_open (const char *file, const LbSymbol *symbols, gsize count, gpointer table);
/* Says that the library @name is missing, and returns FALSE. */
gboolean lb_fail_library (GError **error, const char *name);
