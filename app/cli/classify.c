#include "cli.h"

#include "io/color-csv.h"
#include "io/folder.h"
#include "io/image-file.h"
#include "io/overwrite.h"
#include "ops/filters/stream.h"
#include "project/open.h"

#include <errno.h>

typedef struct
{
  Cli *cli;
  GPtrArray *inputs;
  GPtrArray *outputs; /* one for each input, in a folder; NULL where -o names the files */
  int n_failed;
} Pictures;

static LbImage *
read_picture (guint index, gpointer data, GError **error)
{
  Pictures *pictures = data;
  const char *path = pictures->inputs->pdata[index];
  g_autoptr (LbSegmentation) opened = NULL;
  g_autofree char *series = NULL;
  if (lb_find_series (path, pictures->cli->series, &series, NULL, error))
    opened = lb_segmentation_open_pixels (path, series, pictures->cli->region, NULL, error);
  return opened ? cli_select (pictures->cli, opened, path, error) : NULL;
}

/* A folder of masks keeps no notes. A mask is ours, and unchanged, if we would write the very same
 * bytes for it again. */
static char *
digest_as_written (const char *path)
{
  g_autoptr (LbImage) old = lb_read_image (path, NULL, NULL, NULL);
  if (old == NULL || old->info.channels != 1 || old->info.type != LB_SAMPLE_UINT8)
    return NULL;

  gsize size;
  const guint8 *values = g_bytes_get_data (old->bytes, &size);
  for (gsize i = 0; i < size; i++)
    if (values[i] != 0 && values[i] != G_MAXUINT8)
      return NULL;
  g_autoptr (GBytes) bytes = lb_encode_image (old, LB_CONTENT_VALUES, strrchr (path, '.'), NULL);
  return bytes ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes) : NULL;
}

static gboolean
write_mask (guint index, LbImage *mask, gpointer data, GError **error)
{
  Pictures *pictures = data;
  if (pictures->outputs == NULL)
    return cli_write_image (pictures->cli, mask, cli_values (pictures->cli, "output"), error);

  g_autoptr (GString) path = g_string_new (pictures->outputs->pdata[index]);
  if (!lb_check_image_fits (&mask->info, path->str, NULL))
    g_string_overwrite (path, path->len - strlen (".png"), ".tif");
  g_autoptr (GHashTable) inputs = lb_inputs_new ();
  g_autofree char *digest = digest_as_written (path->str);
  lb_inputs_add (inputs, pictures->inputs->pdata[index]);
  LbConsent consent = { FALSE, cli_has (pictures->cli, "force"), inputs, digest };
  return (lb_consent_check (&consent, path->str, error) || cli_suggest_force (error))
         && cli_write_image (pictures->cli, mask, (const char *[]){ path->str, NULL }, error);
}

static void
note_failure (guint index, const GError *error, gpointer data)
{
  Pictures *pictures = data;
  const char *path = pictures->inputs->pdata[index];
  g_atomic_int_inc (&pictures->n_failed);
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (strstr (error->message, path) != NULL)
    cli_warn ("%s", error->message);
  else
    cli_warn ("%s: %s", path, error->message);
}

/* A folder stands for the images in it. Operands become those, so no output can replace one. */
static gboolean
expand_folders (Cli *cli, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  for (char **path = cli->operands; *path != NULL; path++)
    {
      gboolean is_folder = g_file_test (*path, G_FILE_TEST_IS_DIR) && !lb_looks_like_image (*path);
      g_auto (GStrv) images = is_folder ? lb_folder_list_images (*path) : NULL;
      if (!is_folder)
        g_strv_builder_add (builder, *path);
      else if (images[0] != NULL)
        g_strv_builder_addv (builder, (const char **) images);
      else
        return lb_fail (error, LB_ERROR_INVALID, _ ("The folder “%s” holds no images"), *path);
    }
  g_strfreev (cli->operands);
  cli->operands = g_strv_builder_end (builder);
  return TRUE;
}

static GPtrArray *
name_outputs (GPtrArray *inputs, const char *folder)
{
  GPtrArray *outputs = g_ptr_array_new_null_terminated (inputs->len, g_free, TRUE);
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < inputs->len; i++)
    {
      g_autofree char *stem = lb_path_stem (inputs->pdata[i]);
      g_autofree char *base = g_build_filename (folder, stem, NULL);
      char *path = g_strconcat (base, ".png", NULL);
      for (int copy = 2; g_hash_table_contains (taken, path); copy++)
        {
          g_free (path);
          path = g_strdup_printf ("%s-%d.png", base, copy);
        }
      g_hash_table_add (taken, path);
      g_ptr_array_add (outputs, path);
    }
  return outputs;
}

static gboolean
plan_outputs (Pictures *pictures, GError **error)
{
  const char *const *outputs = cli_values (pictures->cli, "output");
  gboolean is_folder =
      g_file_test (outputs[0], G_FILE_TEST_IS_DIR) || g_str_has_suffix (outputs[0], "/");
  g_autofree char *name = g_path_get_basename (outputs[0]);
  if (!is_folder && pictures->inputs->len == 1 && strchr (name, '.') != NULL)
    return cli_check_image_endings (outputs, error)
           && cli_check_outputs (pictures->cli, outputs, error);

  if (outputs[1] != NULL || (!is_folder && lb_is_image_ending (outputs[0])))
    return cli_misuse (error, _ ("For several images, -o names one folder"));
  if (g_mkdir_with_parents (outputs[0], 0777) != 0)
    {
      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (errno),
                   _ ("Could not make the folder “%s”: %s"), outputs[0], g_strerror (errno));
      return FALSE;
    }
  pictures->outputs = name_outputs (pictures->inputs, outputs[0]);
  return cli_check_outputs (pictures->cli, (const char *const *) pictures->outputs->pdata, error);
}

static gboolean
stream_pictures (Pictures *pictures, LbOperation *classify, int threads, GError **error)
{
  Cli *cli = pictures->cli;
  LbImageStream stream = { pictures->inputs->len, read_picture, write_mask, note_failure,
                           pictures };
  LbImageStreamReport totals;
  if (!lb_image_stream_classify (cli->job, classify, &stream, threads, &totals, error))
    return FALSE;

  g_autoptr (JsonObject) report =
      cli_filter_report (totals.device, totals.device_bytes, totals.seconds);
  json_object_set_int_member (report, "images", stream.count);
  json_object_set_int_member (report, "failed", pictures->n_failed);
  if (cli->json)
    cli_print_object (report);
  return pictures->n_failed == 0
         || lb_fail (error, LB_ERROR_INVALID,
                     ngettext ("%d of %u image failed", "%d of %u images failed", stream.count),
                     pictures->n_failed, stream.count);
}

static gboolean
run_classify (Cli *cli, GError **error)
{
  int threads = 0;
  g_autoptr (LbOperation) classify = cli_operation (cli, "classify", error);
  if (classify == NULL || !cli_require (cli, "colors", error) || !cli_require (cli, "output", error)
      || !cli_integer (cli, "jobs", 1, 256, &threads, error) || !expand_folders (cli, error))
    return FALSE;

  g_autoptr (LbImage) colors = lb_colors_load (cli_value (cli, "colors"), error);
  if (colors == NULL)
    return FALSE;
  g_object_set (classify, "colors", colors, NULL);

  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  for (char **path = cli->operands; *path != NULL; path++)
    g_ptr_array_add (inputs, *path);

  Pictures pictures = { cli, inputs };
  gboolean done =
      plan_outputs (&pictures, error) && stream_pictures (&pictures, classify, threads, error);
  g_clear_pointer (&pictures.outputs, g_ptr_array_unref);
  return done;
}

static const CliFlag classify_flags[] = {
  { "colors", "CSV", N_ ("The colors to find, as rows of r,g,b") },
  { "output", "OUT", N_ ("The mask to write, or a folder for masks named after their images"),
    'o' },
  { "jobs", "N", N_ ("The number of images to work on at once") },
  { NULL },
};

const CliCommand cli_classify_command = {
  .name = "classify",
  .synopsis = "IMAGE... --colors SAMPLES.csv -o OUT|FOLDER",
  .summary = N_ ("Mask the pixels whose colors are near those of some samples"),
  .min_operands = 1,
  .max_operands = G_MAXINT,
  .flags = classify_flags,
  .operations = (const char *const[]){ "classify", NULL },
  .run = run_classify,
};
