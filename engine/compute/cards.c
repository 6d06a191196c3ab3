#include "compute/cards.h"

#define DISPLAY_CONTROLLER 0x03 /* the top byte of a PCI class, also for cards with no socket */

static guint64
read_number (const char *folder, const char *slot, const char *name)
{
  g_autofree char *path = g_build_filename (folder, slot, name, NULL), *text = NULL;
  return g_file_get_contents (path, &text, NULL, NULL) ? g_ascii_strtoull (text, NULL, 16) : 0;
}

gboolean
lb_has_card (LbVendor vendor)
{
  const char *chosen = g_getenv ("LEVELBRUSH_PCI_DEVICES");
  const char *folder = chosen ? chosen : "/sys/bus/pci/devices";
  g_autoptr (GDir) slots = g_dir_open (folder, 0, NULL);
  for (const char *slot; slots != NULL && (slot = g_dir_read_name (slots)) != NULL;)
    if (read_number (folder, slot, "vendor") == vendor
        && read_number (folder, slot, "class") >> 16 == DISPLAY_CONTROLLER)
      return TRUE;
  return FALSE;
}
