/* What a folder of images remembers, such as its classes and its scale. The notes are one hidden
 * key file in the folder, so they travel with it. What cannot be written there is kept under the
 * user's data directory instead. Reading writes nothing. */
#pragma once

#include "core/common.h"

#define LB_FOLDER_NOTES_NAME ".levelbrush.ini"

/* NULL where the key is unset, or the notes cannot be read. */
GStrv lb_folder_notes_get (const char *folder, const char *key);
/* Appends a line for each key with that @prefix, to tell later whether any has changed. */
void lb_folder_notes_describe (const char *folder, const char *prefix, GString *text);

/* @values are UTF-8; NULL unsets the key. Other keys stay as they are on the disk now. Notes that
 * are damaged, or of a newer version, are an error and are left alone. */
gboolean lb_folder_notes_set (const char *folder, const char *key, const char *const *values,
                              GError **error);
/* The same for what is this user's alone, such as the place where work stopped. It never writes
 * into the folder. */
gboolean lb_folder_notes_set_private (const char *folder, const char *key,
                                      const char *const *values, GError **error);
