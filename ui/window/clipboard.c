#include "window/clipboard.h"

static void
on_spliced (GObject *memory, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  if (g_output_stream_splice_finish (G_OUTPUT_STREAM (memory), result, &error) < 0)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task,
                           g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory)),
                           (GDestroyNotify) g_bytes_unref);
}

static void
on_opened (GObject *clipboard, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  g_autoptr (GInputStream) input =
      gdk_clipboard_read_finish (GDK_CLIPBOARD (clipboard), result, NULL, &error);
  if (input == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_output_stream_splice_async (
      memory, input, G_OUTPUT_STREAM_SPLICE_CLOSE_SOURCE | G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
      G_PRIORITY_DEFAULT, NULL, on_spliced, g_steal_pointer (&task));
}

void
lb_clipboard_read_picture_async (GdkClipboard *clipboard, GAsyncReadyCallback callback,
                                 gpointer user_data)
{
  static const char *types[] = { "image/png",  "image/tiff", "image/bmp", "image/jpeg",
                                 "image/webp", "image/gif",  NULL };
  gdk_clipboard_read_async (clipboard, types, G_PRIORITY_DEFAULT, NULL, on_opened,
                            g_task_new (clipboard, NULL, callback, user_data));
}

GBytes *
lb_clipboard_read_picture_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
