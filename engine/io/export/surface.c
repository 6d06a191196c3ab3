/* Binary STL and PLY, both little-endian, with every object in one file. */
#include "analysis/mesh.h"
#include "io/export/writers.h"

#define STL_TITLE_SIZE 80

typedef struct
{
  GPtrArray *meshes;
  guint32 n_vertices, n_triangles;
  char *description;
} Surfaces;

static void
clear_surfaces (Surfaces *self)
{
  g_clear_pointer (&self->meshes, g_ptr_array_unref);
  g_free (self->description);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Surfaces, clear_surfaces)

/* On failure, the meshes are NULL. */
static Surfaces
make_surfaces (const LbWriting *writing, GError **error)
{
  const LbGeometry *geometry = &writing->geometry;
  /* Neither format has a field for these. "SPACE=LPS" is the mark that 3D Slicer looks for. */
  g_autofree char *unit = g_strcanon (g_str_to_ascii (geometry->unit, "C"),
                                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  Surfaces self = {
    .meshes = lb_meshes_try_from_labels (writing->source->labels[0], geometry->spacing, 1, error),
    .description = g_strdup_printf ("Levelbrush UNIT=%s%s", unit,
                                    geometry->has_orientation ? " SPACE=LPS" : ""),
  };
  for (guint i = 0; self.meshes != NULL && i < self.meshes->len; i++)
    {
      LbMesh *mesh = self.meshes->pdata[i];
      if (geometry->has_orientation)
        lb_mesh_place (mesh, geometry);
      self.n_vertices += mesh->vertices->len;
      self.n_triangles += mesh->triangles->len;
    }
  return self;
}

static void
append_integer (GString *out, guint32 value)
{
  value = GUINT32_TO_LE (value);
  g_string_append_len (out, (const char *) &value, sizeof value);
}

static void
append_vector (GString *out, const float vector[3])
{
  for (int a = 0; a < 3; a++)
    append_integer (out, (LbCell){ .value = vector[a] }.label);
}

gboolean
lb_write_stl (const LbWriting *writing, GString *out, GError **error)
{
  g_auto (Surfaces) surfaces = make_surfaces (writing, error);
  if (surfaces.meshes == NULL)
    return FALSE;

  g_string_append_printf (out, "%-*.*s", STL_TITLE_SIZE, STL_TITLE_SIZE, surfaces.description);
  append_integer (out, surfaces.n_triangles);
  for (guint m = 0; m < surfaces.meshes->len; m++)
    {
      const LbMesh *mesh = surfaces.meshes->pdata[m];
      for (guint t = 0; t < mesh->triangles->len; t++)
        {
          float normal[3];
          lb_mesh_face_normal (mesh, t, normal);
          append_vector (out, normal);
          const guint32 *triangle = g_array_index (mesh->triangles, LbTriangle, t);
          for (int i = 0; i < 3; i++)
            append_vector (out, g_array_index (mesh->vertices, LbVertex, triangle[i]).position);
          g_string_append_len (out, "\0", 2);
          if (!lb_writing_flush (writing, out, error))
            return FALSE;
        }
    }
  return lb_job_check (writing->job, error);
}

static gboolean
append_ply_vertices (const LbWriting *writing, const LbMesh *mesh, GString *out, GError **error)
{
  LbColor color = lb_writing_color (writing, mesh->label);
  const guint8 channels[] = { LB_COLOR_RED (color), LB_COLOR_GREEN (color), LB_COLOR_BLUE (color) };
  for (guint i = 0; i < mesh->vertices->len; i++)
    {
      const LbVertex *vertex = &g_array_index (mesh->vertices, LbVertex, i);
      append_vector (out, vertex->position);
      append_vector (out, vertex->normal);
      g_string_append_len (out, (const char *) channels, sizeof channels);
      append_integer (out, mesh->label);
      if (!lb_writing_flush (writing, out, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
lb_write_ply (const LbWriting *writing, GString *out, GError **error)
{
  g_auto (Surfaces) surfaces = make_surfaces (writing, error);
  if (surfaces.meshes == NULL)
    return FALSE;

  g_string_append_printf (out,
                          "ply\nformat binary_little_endian 1.0\ncomment %s\n"
                          "element vertex %u\n"
                          "property float x\nproperty float y\nproperty float z\n"
                          "property float nx\nproperty float ny\nproperty float nz\n"
                          "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                          "property uint label\n"
                          "element face %u\nproperty list uchar int vertex_indices\nend_header\n",
                          surfaces.description, surfaces.n_vertices, surfaces.n_triangles);
  for (guint m = 0; m < surfaces.meshes->len; m++)
    if (!append_ply_vertices (writing, surfaces.meshes->pdata[m], out, error))
      return FALSE;

  for (guint m = 0, first = 0; m < surfaces.meshes->len; m++)
    {
      const LbMesh *mesh = surfaces.meshes->pdata[m];
      for (guint t = 0; t < mesh->triangles->len; t++)
        {
          g_string_append_c (out, 3);
          for (int i = 0; i < 3; i++)
            append_integer (out, first + g_array_index (mesh->triangles, LbTriangle, t)[i]);
          if (!lb_writing_flush (writing, out, error))
            return FALSE;
        }
      first += mesh->vertices->len;
    }
  return lb_job_check (writing->job, error);
}
