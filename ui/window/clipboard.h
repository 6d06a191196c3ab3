/* Reading a pasted picture as the file that it was copied as. A GdkTexture would turn grey into
 * colour, and cut deep samples to 8 bits. */
#pragma once

#include <gtk/gtk.h>

void lb_clipboard_read_picture_async (GdkClipboard *clipboard, GAsyncReadyCallback callback,
                                      gpointer user_data);
GBytes *lb_clipboard_read_picture_finish (GAsyncResult *result, GError **error);
