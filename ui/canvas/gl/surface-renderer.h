/* Draws the surfaces of a volume's objects, inside the volume's box. */
#pragma once

#include "analysis/mesh.h"
#include "core/palette.h"
#include "program.h"

/* Looks at the patient's front, or for a plain stack at its first row, when the angles are 0. */
typedef struct
{
  double yaw, pitch; /* in radians */
  double zoom;       /* 1 fits the whole volume */
  double focus[3];   /* what zooming closes in on, in the meshes' coordinates */
} LbCamera;

/* The meshes' coordinates of a point in voxels. They run along the image's axes, even tilted ones.
 */
void lb_surface_point (const LbGeometry *geometry, const double voxel[3], double point[3]);

/* Row i is the eye's axis i (right, up, towards the eye) in the patient's system. */
void lb_camera_get_axes (const LbCamera *self, double axes[3][3]);

typedef struct _LbSurfaceRenderer LbSurfaceRenderer;

LbSurfaceRenderer *lb_surface_renderer_new (GError **error);
void lb_surface_renderer_free (LbSurfaceRenderer *self);

/* Clears the bound framebuffer, which needs a depth buffer, and draws the box and the crosshair. */
void lb_surface_renderer_begin (LbSurfaceRenderer *self, const LbImageInfo *info,
                                const LbCamera *camera, double aspect, const int crosshair[3]);
/* Uploads an array of LbMesh that never changes, unless it is there already. */
void lb_surface_renderer_set_meshes (LbSurfaceRenderer *self, GPtrArray *meshes);
void lb_surface_renderer_draw_mesh (LbSurfaceRenderer *self, guint index, LbColor color);
