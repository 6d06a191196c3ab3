#include "surface-renderer.h"

#define BOX_COLOR 0x8c8c8c
#define CROSSHAIR_COLOR 0x62a0ea

/* Where a mesh starts in the two buffers, in bytes. */
typedef struct
{
  gsize vertices, triangles;
} Offsets;

struct _LbSurfaceRenderer
{
  GLuint program, array;
  GLuint lines, vertices, triangles;
  GPtrArray *meshes;
  Offsets *offsets;
};

void
lb_surface_point (const LbGeometry *geometry, const double voxel[3], double point[3])
{
  for (int i = 0; i < 3; i++)
    point[i] = lb_slices_depth (i == 2 ? geometry->uneven : NULL, voxel[i]) * geometry->spacing[i];
}

void
lb_camera_get_axes (const LbCamera *self, double axes[3][3])
{
  double sin_yaw = sin (self->yaw), cos_yaw = cos (self->yaw);
  double sin_pitch = sin (self->pitch), cos_pitch = cos (self->pitch);
  const double rows[3][3] = {
    { cos_yaw, sin_yaw, 0 },
    { -sin_pitch * sin_yaw, sin_pitch * cos_yaw, cos_pitch },
    { cos_pitch * sin_yaw, -cos_pitch * cos_yaw, sin_pitch },
  };
  memcpy (axes, rows, sizeof rows);
}

LbSurfaceRenderer *
lb_surface_renderer_new (GError **error)
{
  GLuint program =
      lb_gl_check (error) ? lb_program_new ("", "surface.vert", "surface.frag", error) : 0;
  if (program == 0)
    return NULL;

  LbSurfaceRenderer *self = g_new0 (LbSurfaceRenderer, 1);
  self->program = program;
  glGenVertexArrays (1, &self->array);
  glGenBuffers (1, &self->lines);
  glGenBuffers (1, &self->vertices);
  glGenBuffers (1, &self->triangles);
  return self;
}

void
lb_surface_renderer_free (LbSurfaceRenderer *self)
{
  glDeleteProgram (self->program);
  glDeleteVertexArrays (1, &self->array);
  glDeleteBuffers (3, (GLuint[]){ self->lines, self->vertices, self->triangles });
  g_clear_pointer (&self->meshes, g_ptr_array_unref);
  g_free (self->offsets);
  g_free (self);
}

static void
use_vertices (GLuint buffer, gsize offset, LbColor color)
{
  glBindBuffer (GL_ARRAY_BUFFER, buffer);
  glVertexAttribPointer (0, 3, GL_FLOAT, GL_FALSE, sizeof (LbVertex),
                         GSIZE_TO_POINTER (offset + offsetof (LbVertex, position)));
  glVertexAttribPointer (1, 3, GL_FLOAT, GL_FALSE, sizeof (LbVertex),
                         GSIZE_TO_POINTER (offset + offsetof (LbVertex, normal)));
  glUniform3f (lb_uniform ("base_color"), LB_COLOR_RED (color) / 255.0f,
               LB_COLOR_GREEN (color) / 255.0f, LB_COLOR_BLUE (color) / 255.0f);
}

/* Along each axis, four edges of the box and one line of the crosshair. */
static void
draw_lines (LbSurfaceRenderer *self, const double size[3], const double crossing[3])
{
  struct
  {
    LbVertex box[3][4][2], crosshair[3][2];
  } lines = { 0 };

  for (int axis = 0; axis < 3; axis++)
    for (int end = 0; end < 2; end++)
      {
        int second = (axis + 1) % 3, third = (axis + 2) % 3;
        for (int edge = 0; edge < 4; edge++)
          {
            float *corner = lines.box[axis][edge][end].position;
            corner[axis] = end * size[axis];
            corner[second] = (edge & 1) * size[second];
            corner[third] = (edge >> 1) * size[third];
          }
        for (int i = 0; i < 3; i++)
          lines.crosshair[axis][end].position[i] = i == axis ? end * size[i] : crossing[i];
      }

  use_vertices (self->lines, 0, BOX_COLOR);
  glBufferData (GL_ARRAY_BUFFER, sizeof lines, &lines, GL_STREAM_DRAW);
  glDrawArrays (GL_LINES, 0, sizeof lines.box / sizeof (LbVertex));
  use_vertices (self->lines, sizeof lines.box, CROSSHAIR_COLOR);
  glDrawArrays (GL_LINES, 0, sizeof lines.crosshair / sizeof (LbVertex));
}

static void
bind_camera (const LbCamera *camera, const LbGeometry *geometry, const double size[3],
             double aspect)
{
  double eye[3][3];
  float rotation[3][3] = { 0 }, centre[3];
  lb_camera_get_axes (camera, eye);
  for (int axis = 0; axis < 3; axis++)
    {
      for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
          rotation[axis][i] += eye[i][k] * geometry->direction[axis][k];
      centre[axis] = camera->focus[axis]
                     + (size[axis] / 2 - camera->focus[axis]) / pow (MAX (camera->zoom, 1), 3);
    }

  double diagonal = sqrt (size[0] * size[0] + size[1] * size[1] + size[2] * size[2]);
  double scale = 2 * camera->zoom / diagonal;
  glUniformMatrix3fv (lb_uniform ("rotation"), 1, GL_FALSE, rotation[0]);
  glUniform3fv (lb_uniform ("centre"), 1, centre);
  glUniform3f (lb_uniform ("scale"), scale / MAX (aspect, 1), scale * MIN (aspect, 1),
               -1 / diagonal);
}

void
lb_surface_renderer_begin (LbSurfaceRenderer *self, const LbImageInfo *info, const LbCamera *camera,
                           double aspect, const int crosshair[3])
{
  LbExtent extent = info->extent;
  double size[3], crossing[3];
  lb_surface_point (&info->geometry, (double[]){ extent.width, extent.height, extent.depth }, size);
  lb_surface_point (&info->geometry,
                    (double[]){ crosshair[0] + 0.5, crosshair[1] + 0.5, crosshair[2] + 0.5 },
                    crossing);

  lb_gl_clear_to_ground (GL_DEPTH_BUFFER_BIT);
  glEnable (GL_DEPTH_TEST);
  glUseProgram (self->program);
  glBindVertexArray (self->array);
  glEnableVertexAttribArray (0);
  glEnableVertexAttribArray (1);
  bind_camera (camera, &info->geometry, size, aspect);
  draw_lines (self, size, crossing);
}

void
lb_surface_renderer_set_meshes (LbSurfaceRenderer *self, GPtrArray *meshes)
{
  if (meshes == self->meshes)
    return;
  g_clear_pointer (&self->meshes, g_ptr_array_unref);
  self->meshes = g_ptr_array_ref (meshes);

  Offsets *offsets = self->offsets = g_renew (Offsets, self->offsets, meshes->len + 1);
  offsets[0] = (Offsets){ 0 };
  for (guint i = 0; i < meshes->len; i++)
    {
      const LbMesh *mesh = meshes->pdata[i];
      offsets[i + 1].vertices = offsets[i].vertices + mesh->vertices->len * sizeof (LbVertex);
      offsets[i + 1].triangles = offsets[i].triangles + mesh->triangles->len * sizeof (guint32[3]);
    }

  glBindVertexArray (self->array);
  glBindBuffer (GL_ARRAY_BUFFER, self->vertices);
  glBindBuffer (GL_ELEMENT_ARRAY_BUFFER, self->triangles);
  glBufferData (GL_ARRAY_BUFFER, offsets[meshes->len].vertices, NULL, GL_STATIC_DRAW);
  glBufferData (GL_ELEMENT_ARRAY_BUFFER, offsets[meshes->len].triangles, NULL, GL_STATIC_DRAW);
  for (guint i = 0; i < meshes->len; i++)
    {
      const LbMesh *mesh = meshes->pdata[i];
      glBufferSubData (GL_ARRAY_BUFFER, offsets[i].vertices,
                       offsets[i + 1].vertices - offsets[i].vertices, mesh->vertices->data);
      glBufferSubData (GL_ELEMENT_ARRAY_BUFFER, offsets[i].triangles,
                       offsets[i + 1].triangles - offsets[i].triangles, mesh->triangles->data);
    }
}

void
lb_surface_renderer_draw_mesh (LbSurfaceRenderer *self, guint index, LbColor color)
{
  const LbMesh *mesh = self->meshes->pdata[index];
  use_vertices (self->vertices, self->offsets[index].vertices, color);
  glDrawElements (GL_TRIANGLES, 3 * mesh->triangles->len, GL_UNSIGNED_INT,
                  GSIZE_TO_POINTER (self->offsets[index].triangles));
}
