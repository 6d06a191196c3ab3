#include "dialogs/export.h"

#include "core/labels.h"
#include "dialogs/file-dialog.h"
#include "dialogs/results.h"
#include "io/image-file.h"
#include "widgets/widgets.h"

#define SETTLE_MILLISECONDS 30

typedef struct
{
  LbWindowState *state;
  LbDocument *document;
  LbResult result;
  char *path;

  /* What to write: the first of these that is set. */
  LbImage *image;
  LbOverlay *overlay;
  LbTileMap *phi;
  LbExport *objects;
} Export;

static void
export_clear (gpointer data)
{
  Export *export = data;
  g_object_unref (export->state);
  g_object_unref (export->document);
  g_free (export->path);
  g_clear_pointer (&export->image, lb_image_unref);
  g_clear_pointer (&export->overlay, lb_overlay_free);
  g_clear_pointer (&export->phi, lb_tile_map_unref);
  g_clear_pointer (&export->objects, lb_results_free);
}

static void
export_unref (gpointer export)
{
  g_rc_box_release_full (export, export_clear);
}

static gboolean
stage (Export *export, LbStaging *staging, LbJob *job, GError **error)
{
  if (export->overlay != NULL)
    export->image = lb_overlay_render (export->overlay, job, error);
  else if (export->phi != NULL)
    export->image = lb_phi_to_image (export->phi, &export->objects->image->info.geometry, error);
  if ((export->overlay != NULL || export->phi != NULL) && export->image == NULL)
    return FALSE;

  if (export->image != NULL)
    return lb_stage_image (staging, export->path, export->image, LB_CONTENT_VALUES, job, error);
  if (export->result == LB_RESULT_OUTLINE_IMAGE)
    return lb_export_stage_outline (export->objects, staging, export->path, job, error);
  return lb_export_stage (export->objects, staging, export->path, job, error);
}

static gpointer
write_file (LbJob *job, gpointer data, GError **error)
{
  Export *export = data;
  g_autoptr (LbStaging) staging = lb_staging_new ();
  gboolean is_written = stage (export, staging, job, error) && lb_job_check (job, error)
                        && lb_staging_commit (staging, error);
  return is_written ? export->path : NULL;
}

static void
on_written (gpointer state, gpointer path, gpointer data)
{
  lb_window_state_say_saved (state, path);
}

static gboolean
gather (Export *export, GError **error)
{
  if (export->image != NULL)
    return TRUE;
  if (export->result == LB_RESULT_OVERLAY)
    return (export->overlay = lb_viewer_take_overlay (export->state->viewer, error)) != NULL;

  export->objects = lb_results_new (export->document);
  if (export->result == LB_RESULT_PHI)
    export->phi = lb_tile_map_copy (lb_document_get_phi (export->document));
  return TRUE;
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
  if (export->image == NULL && export->document != state->document)
    {
      lb_window_state_say (state,
                           _ ("Nothing was exported, because another image was opened first."));
      return G_SOURCE_REMOVE;
    }
  if (export->image == NULL && !lb_window_state_settle (state))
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
  const char *source = lb_document_get_image_path (export->document);
  if (source != NULL && lb_same_file (path, source))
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
  static const char *const suffixes[] = { [LB_RESULT_OBJECTS] = "-mask",
                                          [LB_RESULT_OUTLINE_IMAGE] = "-outlines",
                                          [LB_RESULT_PHI] = "-phi",
                                          [LB_RESULT_OVERLAY] = "-overlay" };
  LbImageInfo labels =
      lb_image_info_like (lb_document_get_film (state->document), 1, LB_SAMPLE_UINT8);
  choose_path (parent, (Export){ state, .result = result }, suffixes[result],
               ending != NULL ? ending : usual_ending (&labels));
}

void
lb_export_image (gpointer parent, LbWindowState *state, LbImage *image, const char *suffix)
{
  choose_path (parent, (Export){ state, .image = lb_image_ref (image) }, suffix,
               usual_ending (&image->info));
}
