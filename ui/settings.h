/* What the window remembers between runs. */
#pragma once

#include <gio/gio.h>

/* Changes are held in memory until lb_settings_save(), so that no control waits for the disk. */
GSettings *lb_settings (void);
void lb_settings_save (void);

void lb_settings_add_recent (const char *path);
