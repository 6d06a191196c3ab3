/* Placing maps and former readings, for tests/formats. */
#include "core/placement.h"
#include "io/formats/scans/dicom.h"

LB_PUBLIC LbImage *lb_probe_place (LbImage *map, LbImage *image, int *is_resampled, GError **error);
LB_PUBLIC LbImage *lb_probe_read_as_formerly (const char *path, LbImage *like, guint attempt);

LbImage *
lb_probe_place (LbImage *map, LbImage *image, int *is_resampled, GError **error)
{
  LbPlacement placement;
  LbImage *placed = lb_place_map (map, &image->info, &placement, error);
  *is_resampled = placement.is_resampled;
  return placed;
}

LbImage *
lb_probe_read_as_formerly (const char *path, LbImage *like, guint attempt)
{
  return lb_dicom_read_as_formerly (path, &like->info, attempt, NULL);
}
