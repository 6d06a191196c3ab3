/* The inside of a scene. scene.c follows the document and the settings, and scene-drawing.c turns
 * them into what the renderer takes. */
#pragma once

#include "scene.h"

struct _LbScene
{
  GObject parent_instance;
  LbController *controller;
  LbViewSettings *settings;
  LbDocument *document;
  GSignalGroup *document_signals;
  LbBackdrop *backdrop;

  /* Of the image that was last seen. */
  LbExtent extent;
  LbPortion portion;
  int time_point;
  double spread;

  gboolean is_composite;
  LbBalance balance;
  LbContrast preview_contrast; /* where it has its own */
  GArray *swatches;            /* NULL until they are needed */
  LbTileMap *area, *proposals;
  LbTileMap *live_labels, *live_phi;
  int crosshair[3];

  gboolean has_news;
  gint64 rest_end;
  guint rest_source;
};
