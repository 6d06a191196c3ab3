#include "panels/find-objects.h"

#include "analysis/threshold.h"
#include "core/labels.h"
#include "core/statistics.h"

typedef struct
{
  LbImage *image;
  int channel;
} Search;

static void
search_free (gpointer data)
{
  lb_image_unref (((Search *) data)->image);
  g_free (data);
}

static gpointer
find_blobs (LbJob *job, gpointer data, GError **error)
{
  const Search *search = data;
  g_autoptr (LbImage) image = search->channel == LB_ALL_CHANNELS
                                  ? lb_image_ref (search->image)
                                  : lb_image_select_channel (search->image, search->channel, error);
  if (image == NULL)
    return NULL;

  g_autoptr (LbTileMap) blobs = lb_threshold_blobs (image, &(LbThreshold){ 0 }, job, error);
  if (blobs == NULL)
    return NULL;
  if (lb_labels_max (blobs) == 0)
    {
      lb_fail (error, LB_ERROR_INVALID, _ ("Nothing stands out from the background."));
      return NULL;
    }

  return lb_labels_to_image (blobs, NULL, error);
}

static void
on_found (gpointer owner, gpointer blobs, gpointer data)
{
  LbWindowState *state = owner;
  if (blobs != NULL && ((Search *) data)->image == lb_document_get_image (state->document))
    lb_document_import (state->document, blobs, LB_IMPORT_START);
}

void
lb_find_objects (LbWindowState *state)
{
  static const LbTaskKind kind = { .activity = N_ ("Finding objects…"),
                                   .run = find_blobs,
                                   .free_data = search_free,
                                   .free_result = (GDestroyNotify) lb_image_unref,
                                   .done = on_found };
  Search search = { lb_image_ref (lb_document_get_image (state->document)),
                    lb_document_get_channel (state->document) };
  lb_window_state_start (state, &kind, state, g_memdup2 (&search, sizeof search));
}
