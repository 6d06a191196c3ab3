#include "cli.h"

#include "project/batch.h"

#include <stdio.h>

static void
report_item (const LbBatchItem *item, gpointer data)
{
  const Cli *cli = data;
  if (cli->json)
    return;
  if (item->state == LB_BATCH_FAILED)
    cli_print (_ ("%s: failed"), item->title);
  else if (item->state == LB_BATCH_KEPT)
    cli_print (
        ngettext ("%s: %u object, done earlier", "%s: %u objects, done earlier", item->objects),
        item->title, item->objects);
  else
    cli_print (ngettext ("%s: %u object", "%s: %u objects", item->objects), item->title,
               item->objects);
  (void) fflush (stdout); /* for those who follow a log */
}

static void
override_recipe (Cli *cli, LbRecipe *recipe)
{
  if (cli->channel >= 0)
    recipe->channel = cli->channel;
  if (cli->spacing[0] > 0)
    memcpy (recipe->spacing, cli->spacing, sizeof recipe->spacing);
  if (cli->unit[0] != '\0')
    {
      g_free (recipe->unit);
      recipe->unit = g_strdup (cli->unit);
    }
}

static JsonObject *
describe_failure (const LbBatchItem *item)
{
  g_autofree char *path = g_utf8_make_valid (item->path, -1);
  g_autofree char *message = g_utf8_make_valid (item->error->message, -1);
  JsonObject *failure = json_object_new ();
  json_object_set_string_member (failure, "file", path);
  json_object_set_string_member (failure, "error", message);
  return failure;
}

/* Lists the failures together, at the end, where they do not scroll away. */
static gboolean
report (Cli *cli, const LbBatch *batch, GError **error)
{
  guint counts[LB_BATCH_FAILED + 1] = { 0 }, objects = 0;
  JsonArray *failures = json_array_new ();
  for (guint i = 0; i < batch->items->len; i++)
    {
      LbBatchItem *item = batch->items->pdata[i];
      counts[item->state]++;
      objects += item->objects;
      if (item->state == LB_BATCH_FAILED)
        {
          cli_suggest_force (&item->error);
          cli_warn ("%s", item->error->message);
          json_array_add_object_element (failures, describe_failure (item));
        }
    }

  guint total = batch->items->len - counts[LB_BATCH_WAITING];
  g_autoptr (JsonObject) summary = json_object_new ();
  json_object_set_int_member (summary, "images", total);
  json_object_set_int_member (summary, "done", counts[LB_BATCH_DONE]);
  json_object_set_int_member (summary, "kept", counts[LB_BATCH_KEPT]);
  json_object_set_int_member (summary, "failed", counts[LB_BATCH_FAILED]);
  json_object_set_int_member (summary, "objects", objects);
  json_object_set_array_member (summary, "failures", failures);
  json_object_set_string_member (summary, "network", batch->network);

  g_autofree char *table = g_build_filename (batch->folder, LB_BATCH_TABLE, NULL);
  if (cli->json)
    cli_print_object (summary);
  else if (batch->has_table)
    cli_print (
        ngettext ("%u object is measured in %s", "%u objects are measured in %s", batch->objects),
        batch->objects, table);
  else if (!batch->is_complete)
    cli_print (_ ("The last part to end will write %s"), table);
  return counts[LB_BATCH_FAILED] == 0
         || lb_fail (error, LB_ERROR_INVALID,
                     ngettext ("%d of %u image failed", "%d of %u images failed", total),
                     (int) counts[LB_BATCH_FAILED], total);
}

static gboolean
parse_part (Cli *cli, int *part, int *n_parts, GError **error)
{
  const char *text = cli_has (cli, "part") ? cli_value (cli, "part") : "1/1";
  g_auto (GStrv) numbers = g_strsplit (text, "/", -1);
  gint64 kth, count;
  if (g_strv_length (numbers) != 2
      || !g_ascii_string_to_signed (numbers[1], 10, 1, G_MAXINT, &count, NULL)
      || !g_ascii_string_to_signed (numbers[0], 10, 1, count, &kth, NULL))
    return cli_misuse (error, _ ("--part needs K/N, with K from 1 to N, not “%s”"), text);
  *part = (int) kth - 1;
  *n_parts = (int) count;
  return TRUE;
}

static gboolean
run_batch (Cli *cli, GError **error)
{
  int threads = 0, mebibytes = 0, part = 0, n_parts = 1;
  if (!parse_part (cli, &part, &n_parts, error) || !cli_require (cli, "output", error)
      || !cli_integer (cli, "jobs", 1, 256, &threads, error)
      || !cli_integer (cli, "device-memory", 1, G_MAXINT, &mebibytes, error))
    return FALSE;
  if (cli_values (cli, "output")[1] != NULL)
    return cli_misuse (error, _ ("For several images, -o names one folder"));

  g_autoptr (LbRecipe) recipe = lb_recipe_load (cli->operands[0], error);
  if (recipe == NULL || !cli_allow_network (cli, lb_recipe_get_network_use (recipe), error))
    return FALSE;
  override_recipe (cli, recipe);

  g_autoptr (LbBatch) batch = lb_batch_new (recipe, (const char *const *) cli->operands + 1,
                                            cli_value (cli, "output"), error);
  if (batch == NULL)
    return FALSE;

  batch->time_point = cli->time_point;
  batch->threads = threads;
  batch->device_memory = (guint64) mebibytes << 20;
  batch->restart = cli_has (cli, "restart");
  batch->is_forced = cli_has (cli, "force");
  batch->series = cli->series;
  batch->region = cli->region;
  batch->part = part;
  batch->n_parts = n_parts;
  batch->on_item = report_item;
  batch->data = cli;
  return lb_batch_run (batch, cli->job, error) ? report (cli, batch, error)
                                               : cli_suggest_force (error);
}

static const CliFlag batch_flags[] = {
  { "output", "FOLDER", N_ ("The folder for the results, which are named after their images"),
    'o' },
  { "jobs", "N", N_ ("The number of images to work on at once") },
  { "network", "USE",
    N_ ("auto (the default) uses the network if its weights are here; on fails without them; "
        "off") },
  { "part", "K/N", N_ ("Do the Kth of N shares of the images; the last to end writes the table") },
  { "restart", NULL, N_ ("Also do the images that an earlier run finished") },
  { NULL },
};

const CliCommand cli_batch_command = {
  .name = "batch",
  .synopsis = "RECIPE IMAGE... -o FOLDER",
  .summary = N_ ("Follow a recipe on many images, or on folders of them, and measure the objects"),
  .min_operands = 2,
  .max_operands = G_MAXINT,
  .flags = batch_flags,
  .run = run_batch,
};
