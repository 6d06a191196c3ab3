#include "dialogs/export.h"

#include "dialogs/file-dialog.h"
#include "io/image-file.h"
#include "project/outputs.h"
#include "widgets/widgets.h"

#define SETTLE_MILLISECONDS 30

typedef struct
{
  LbWindowState *state;
  LbDocument *document;
  LbResult result;
  gboolean wants_overlay, wants_selected;
  char *path;

  /* What to write: the first of these that is set. */
  GBytes *contents;
  LbImage *image;
  LbOverlay *overlay;
  LbSegmentation *segmentation;

  GArray *chosen; /* of LbLabel, where some objects are left out */
  guint n_objects;
} Export;

static void
export_clear (gpointer data)
{
  Export *export = data;
  g_object_unref (export->state);
  g_object_unref (export->document);
  g_free (export->path);
  g_clear_pointer (&export->contents, g_bytes_unref);
  g_clear_pointer (&export->image, lb_image_unref);
  g_clear_pointer (&export->overlay, lb_overlay_free);
  g_clear_pointer (&export->segmentation, lb_segmentation_unref);
  g_clear_pointer (&export->chosen, g_array_unref);
}

static void
export_unref (gpointer export)
{
  g_rc_box_release_full (export, export_clear);
}

static gboolean
write_picture (Export *export, LbJob *job, GError **error)
{
  g_autoptr (LbImage) image = export->overlay ? lb_overlay_render (export->overlay, job, error)
                                              : lb_image_ref (export->image);
  g_autoptr (LbStaging) staging = lb_staging_new ();
  return image != NULL
         && lb_stage_image (staging, export->path, image, LB_CONTENT_VALUES, job, error)
         && lb_job_check (job, error) && lb_staging_commit (staging, error);
}

static gpointer
write_file (LbJob *job, gpointer data, GError **error)
{
  Export *export = data;
  if (export->contents != NULL)
    return lb_write_atomically (export->path, g_bytes_get_data (export->contents, NULL),
                                g_bytes_get_size (export->contents), error)
               ? export->path
               : NULL;

  if (export->chosen != NULL)
    lb_segmentation_keep_objects (export->segmentation, export->chosen);
  LbOutputs outputs = { (const char *[]){ export->path, NULL }, export->result,
                        .selection = LB_SELECT_ALL };
  gboolean is_written = export->segmentation
                            ? lb_outputs_write (&outputs, export->segmentation,
                                                &(LbConsent){ .is_named = TRUE }, job, error)
                            : write_picture (export, job, error);
  return is_written ? export->path : NULL;
}

static void
on_written (gpointer state, gpointer path, gpointer data)
{
  const Export *export = data;
  if (path == NULL || export->chosen == NULL)
    {
      lb_window_state_say_saved (state, path);
      return;
    }
  g_autofree char *name = g_filename_display_basename (path);
  lb_window_state_say (state, _ ("Saved “%s”, with %u of the %u objects"), name,
                       export->chosen->len, export->n_objects);
}

static gboolean
choose_objects (Export *export, GError **error)
{
  const LbExportFormat *format = lb_export_find_format (export->path);
  gboolean is_surface =
      format != NULL
      && (g_str_equal (format->ending, ".stl") || g_str_equal (format->ending, ".ply"));
  if (!is_surface && !export->wants_selected)
    return TRUE;

  GListModel *objects = lb_document_get_objects (export->document);
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (LbLabel));
  for (guint i = 0; i < g_list_model_get_n_items (objects); i++)
    {
      g_autoptr (LbObject) object = g_list_model_get_item (objects, i);
      LbLabel label = lb_object_get_label (object);
      if (export->wants_selected ? lb_document_is_selected (export->document, label)
                                 : !lb_object_get_hidden (object))
        g_array_append_val (chosen, label);
    }
  export->n_objects = g_list_model_get_n_items (objects);
  if (chosen->len == export->n_objects)
    return TRUE;
  export->chosen = g_steal_pointer (&chosen);
  return export->chosen->len > 0
         || lb_fail (error, LB_ERROR_INVALID,
                     _ ("Nothing was exported, because every object is hidden or left out."));
}

static gboolean
is_gathered (const Export *export)
{
  return export->contents != NULL || export->image != NULL;
}

static gboolean
gather (Export *export, GError **error)
{
  if (is_gathered (export))
    return TRUE;
  if (export->wants_overlay)
    return (export->overlay = lb_viewer_take_overlay (export->state->viewer, error)) != NULL;

  export->segmentation = lb_document_copy_segmentation (export->document);
  return choose_objects (export, error);
}

static gboolean
start_once_settled (gpointer data)
{
  static const LbTaskKind kind = { .activity = N_ ("Exporting…"),
                                   .writes = TRUE,
                                   .run = write_file,
                                   .free_data = export_unref,
                                   .done = on_written };
  Export *export = data;
  LbWindowState *state = export->state;
  if (!is_gathered (export) && export->document != state->document)
    {
      lb_window_state_say (state,
                           _ ("Nothing was exported, because another image was opened first."));
      return G_SOURCE_REMOVE;
    }
  if (!is_gathered (export) && !lb_window_state_settle (state))
    return G_SOURCE_CONTINUE;

  g_autoptr (GError) error = NULL;
  if (gather (export, &error))
    lb_window_state_start (state, &kind, state, g_rc_box_acquire (export));
  lb_window_state_report (state, error);
  return G_SOURCE_REMOVE;
}

static void
export_to (gpointer parent, const char *path, gpointer data)
{
  Export *export = data;
  g_autoptr (GHashTable) inputs = lb_inputs_new ();
  lb_inputs_add (inputs, lb_document_get_image_path (export->document));
  if (!lb_consent_check (&(LbConsent){ .is_named = TRUE, .inputs = inputs }, path, NULL))
    {
      g_autofree char *name = g_filename_display_basename (path);
      lb_window_state_say (export->state, _ ("“%s” is the image itself. Choose another name."),
                           name);
      return;
    }

  export->path = g_strdup (path);
  if (start_once_settled (export) == G_SOURCE_REMOVE)
    return;

  lb_window_state_say (export->state, _ ("The export follows when the contour rests."));
  g_timeout_add_full (G_PRIORITY_DEFAULT, SETTLE_MILLISECONDS, start_once_settled,
                      g_rc_box_acquire (export), export_unref);
}

static const char *
usual_ending (const LbImageInfo *info)
{
  if (info->extent.depth > 1)
    return info->geometry.has_orientation ? ".nii.gz" : ".tif";
  return lb_check_image_fits (info, "a.png", NULL) ? ".png" : ".tif";
}

static void
choose_path (gpointer parent, Export export, const char *suffix, const char *ending)
{
  const char *const images[] = { "png", "tif", "tiff", "nii", "nii.gz", "nrrd", NULL };
  const char *const others[] = { ending + 1, NULL };
  g_autofree char *example = g_strconcat ("a", ending, NULL);
  gboolean is_image = lb_is_image_ending (example);

  g_object_ref (export.state);
  export.document = g_object_ref (export.state->document);
  LbFileRequest request = { _ ("Export"),
                            GTK_FILE_CHOOSER_ACTION_SAVE,
                            is_image ? _ ("Images") : _ (lb_export_find_format (example)->title),
                            is_image ? images : others,
                            export.document,
                            is_image ? suffix : NULL,
                            ending,
                            .free_data = export_unref };
  lb_choose_file (parent, &request, export_to, g_rc_box_dup (sizeof export, &export));
}

void
lb_export_result (gpointer parent, LbWindowState *state, LbResult result, const char *ending)
{
  static const char *const suffixes[] = {
    [LB_RESULT_OBJECTS] = "-mask", [LB_RESULT_OUTLINE_IMAGE] = "-outlines", [LB_RESULT_PHI] = "-phi"
  };
  LbImageInfo labels =
      lb_image_info_like (lb_document_get_film (state->document), 1, LB_SAMPLE_UINT8);
  if (ending == NULL && lb_window_state_has_slide (state))
    ending = ".tif";
  choose_path (parent, (Export){ state, .result = result }, suffixes[result],
               ending != NULL ? ending : usual_ending (&labels));
}

void
lb_export_selected_surfaces (gpointer parent, LbWindowState *state)
{
  choose_path (parent, (Export){ state, .wants_selected = TRUE }, NULL, ".stl");
}

void
lb_export_overlay (gpointer parent, LbWindowState *state)
{
  choose_path (parent, (Export){ state, .wants_overlay = TRUE }, "-overlay", ".png");
}

void
lb_export_image (gpointer parent, LbWindowState *state, LbImage *image, const char *suffix)
{
  choose_path (parent, (Export){ state, .image = lb_image_ref (image) }, suffix,
               usual_ending (&image->info));
}

void
lb_export_bytes (LbWindowState *state, const char *path, GBytes *contents)
{
  Export *export = g_rc_box_new (Export);
  *export = (Export){ g_object_ref (state), g_object_ref (state->document), .contents = contents };
  export_to (NULL, path, export);
  export_unref (export);
}
