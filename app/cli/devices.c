#include "cli.h"

#include "compute/device.h"
#include "config.h"

static void
print_json (GPtrArray *devices)
{
  g_autoptr (JsonArray) list = json_array_new ();
  for (guint i = 0; i < devices->len; i++)
    {
      LbDevice *device = devices->pdata[i];
      JsonObject *entry = json_object_new ();
      json_object_set_string_member (entry, "id", lb_device_get_id (device));
      json_object_set_string_member (entry, "name", lb_device_get_name (device));
      json_object_set_int_member (entry, "memory", (gint64) lb_device_get_memory (device));
      json_array_add_object_element (list, entry);
    }
  cli_print_array (list);
}

static void
print_table (GPtrArray *devices)
{
  for (guint i = 0; i < devices->len; i++)
    {
      LbDevice *device = devices->pdata[i];
      g_autofree char *memory =
          g_format_size_full (lb_device_get_memory (device), G_FORMAT_SIZE_IEC_UNITS);
      cli_print ("%-9s %s, %s", lb_device_get_id (device), lb_device_get_name (device), memory);
    }
}

static gboolean
run_devices (Cli *cli, GError **error)
{
  g_autoptr (GPtrArray) devices = lb_device_list ();
  if (cli->json)
    print_json (devices);
  else
    print_table (devices);

  /* The JSON is a list of devices and nothing else. */
  void (*say) (const char *format, ...) = cli->json ? cli_warn : cli_print;
  if (!LB_HAVE_CUDA)
    say ("%s", _ ("This build has no CUDA: it was made without nvcc."));
  g_auto (GStrv) advice = lb_device_explain_unused ();
  for (char **line = advice; *line != NULL; line++)
    say ("%s", *line);
  return TRUE;
}

const CliCommand cli_devices_command = {
  .name = "devices",
  .synopsis = "",
  .summary = N_ ("List the devices that can compute"),
  .run = run_devices,
};
