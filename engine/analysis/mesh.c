#include "analysis/mesh.h"

#include "analysis/marching-cubes.h"
#include "core/parallel.h"

/* Meshes are made side by side, and none may take the memory that another has just checked for. */
static GMutex allocating;

static gpointer
try_alloc (gsize count, gsize size, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocating);
  return lb_try_alloc (count, size, error);
}

static void
normalize (const float from[3], float to[3])
{
  float length = sqrtf (from[0] * from[0] + from[1] * from[1] + from[2] * from[2]);
  for (int a = 0; a < 3; a++)
    to[a] = length > 0 ? from[a] / length : (float) (a == 2);
}

/* Each vertex takes in its neighbours' normals, which hides what is left of the voxels' steps. */
static gboolean
soften_normals (LbMesh *self, GError **error)
{
  LbVertex *vertices = (LbVertex *) (gpointer) self->vertices->data;
  g_autofree float *sums = try_alloc (self->vertices->len, 3 * sizeof *sums, error);
  if (sums == NULL)
    return FALSE;
  for (guint t = 0; t < self->triangles->len; t++)
    {
      const guint32 *triangle = g_array_index (self->triangles, LbTriangle, t);
      for (int a = 0; a < 3; a++)
        {
          float sum = vertices[triangle[0]].normal[a] + vertices[triangle[1]].normal[a]
                      + vertices[triangle[2]].normal[a];
          for (int i = 0; i < 3; i++)
            sums[3 * (gsize) triangle[i] + a] += sum;
        }
    }
  for (gsize i = 0; i < self->vertices->len; i++)
    normalize (sums + 3 * i, vertices[i].normal);
  return TRUE;
}

/* An empty mesh whose arrays need never grow, and the region's @pieces. */
static LbMesh *
reserve_mesh (const LbRegion *region, GPtrArray **pieces, GError **error)
{
  /* A vertex is in four cubes, and no cube has more triangles than vertices. GLib rounds an array's
   * size up to a power of two, and counts its items in 32 bits. */
  guint64 n_vertices = lb_marching_cubes_count_vertices (region), n_triangles = 4 * n_vertices;
  double bytes =
      2.0 * (double) (n_vertices * sizeof (LbVertex) + n_triangles * sizeof (LbTriangle));
  if (n_triangles > G_MAXINT)
    {
      lb_fail (error, LB_ERROR_TOO_LARGE, _ ("The surface of object %u has too many triangles"),
               region->label);
      return NULL;
    }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocating);
  *pieces = lb_region_try_split (region, LB_TOUCH_SIDES, error);
  if (*pieces == NULL || !lb_memory_check (bytes, error))
    return NULL;
  LbMesh mesh = { region->label, g_array_sized_new (FALSE, FALSE, sizeof (LbVertex), n_vertices),
                  g_array_sized_new (FALSE, FALSE, sizeof (LbTriangle), n_triangles) };
  return g_memdup2 (&mesh, sizeof mesh);
}

static LbMesh *
make_mesh (const LbRegion *region, const double spacing[3], GError **error)
{
  g_autoptr (GPtrArray) pieces = NULL;
  g_autoptr (LbMesh) self = reserve_mesh (region, &pieces, error);
  if (self == NULL)
    return NULL;
  for (guint i = 0; i < pieces->len; i++)
    {
      g_autofree gpointer room =
          try_alloc (lb_marching_cubes_get_room (pieces->pdata[i]), 1, error);
      if (room == NULL)
        return NULL;
      lb_marching_cubes_add (self, pieces->pdata[i], room);
    }

  for (guint i = 0; i < self->vertices->len; i++)
    for (int a = 0; a < 3; a++)
      {
        LbVertex *vertex = &g_array_index (self->vertices, LbVertex, i);
        vertex->position[a] *= (float) spacing[a];
        vertex->normal[a] *= (float) (spacing[0] / spacing[a]);
      }
  return soften_normals (self, error) ? g_steal_pointer (&self) : NULL;
}

void
lb_mesh_free (LbMesh *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->vertices);
  g_array_unref (self->triangles);
  g_free (self);
}

void
lb_mesh_face_normal (const LbMesh *self, guint triangle, float normal[3])
{
  lb_triangle_normal (&g_array_index (self->vertices, LbVertex, 0),
                      g_array_index (self->triangles, LbTriangle, triangle), normal);
  normalize (normal, normal);
}

/* The middle voxel of each block of @stride on a side. */
static LbRegion *
thin_out (const LbRegion *region, int stride, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocating);
  if (!lb_memory_check (3.0 * region->runs->len * sizeof (LbRun), error))
    return NULL;

  LbRegion *thinned = lb_region_new (region->label);
  int middle = stride / 2;
  for (guint i = 0; i < region->runs->len; i++)
    {
      LbRun run = lb_region_runs (region)[i];
      int first = LB_CEIL_DIV (run.x - middle, stride);
      int end = LB_CEIL_DIV (run.x + run.length - middle, stride);
      if (run.y % stride == middle && run.z % stride == middle)
        lb_region_add (thinned, (LbRun){ first, run.y / stride, run.z / stride, end - first });
    }
  return thinned;
}

typedef struct
{
  GPtrArray *regions, *meshes;
  const double *spacing;
  int stride;
  GError *error; /* the first; atomic */
} Meshing;

static LbMesh *
mesh_region (const Meshing *meshing, const LbRegion *region, GError **error)
{
  if (meshing->stride == 1)
    return make_mesh (region, meshing->spacing, error);

  g_autoptr (LbRegion) thinned = thin_out (region, meshing->stride, error);
  if (thinned == NULL)
    return NULL;
  /* An object that falls between the samples is small enough to have in full. */
  if (thinned->pixels == 0)
    return make_mesh (region, meshing->spacing, error);

  double spacing[3];
  for (int a = 0; a < 3; a++)
    spacing[a] = meshing->spacing[a] * meshing->stride;
  return make_mesh (thinned, spacing, error);
}

static void
mesh_regions (gpointer data, gsize begin, gsize end)
{
  Meshing *meshing = data;
  for (gsize i = begin; i < end && g_atomic_pointer_get (&meshing->error) == NULL; i++)
    {
      GError *error = NULL;
      meshing->meshes->pdata[i] = mesh_region (meshing, meshing->regions->pdata[i], &error);
      if (error != NULL && !g_atomic_pointer_compare_and_exchange (&meshing->error, NULL, error))
        g_error_free (error);
    }
}

GPtrArray *
lb_meshes_try_from_labels (const LbTileMap *labels, const double spacing[3], int stride,
                           GError **error)
{
  g_autoptr (GPtrArray) regions =
      lb_regions_try_in_box (labels, lb_box_whole (labels->extent), error);
  if (regions == NULL || !lb_memory_check (2.0 * regions->len * sizeof (gpointer), error))
    return NULL;

  g_autoptr (GPtrArray) meshes = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_mesh_free);
  g_ptr_array_set_size (meshes, (int) regions->len);
  Meshing meshing = { regions, meshes, spacing, stride };
  lb_parallel_for (regions->len, 1, mesh_regions, &meshing);
  if (meshing.error == NULL)
    return g_steal_pointer (&meshes);
  g_propagate_error (error, meshing.error);
  return NULL;
}

GPtrArray *
lb_meshes_from_labels (const LbTileMap *labels, const double spacing[3], int stride)
{
  GPtrArray *meshes = lb_meshes_try_from_labels (labels, spacing, stride, NULL);
  return meshes ? meshes : g_ptr_array_new ();
}

void
lb_mesh_place (LbMesh *self, const LbGeometry *geometry)
{
  /* A normal goes by the normals of the grid's planes, which under shear are not its axes. */
  const double (*axes)[3] = geometry->direction;
  double planes[3][3];
  for (int a = 0; a < 3; a++)
    lb_cross (axes[(a + 1) % 3], axes[(a + 2) % 3], planes[a]);
  double hand = copysign (1, lb_dot (axes[0], planes[0]));

  for (guint i = 0; i < self->vertices->len; i++)
    {
      LbVertex *vertex = &g_array_index (self->vertices, LbVertex, i);
      double at[3];
      for (int a = 0; a < 3; a++)
        at[a] = vertex->position[a] / geometry->spacing[a] - 0.5;
      double stretch = lb_geometry_slice_place (geometry, at[2] + 0.5)
                       - lb_geometry_slice_place (geometry, at[2] - 0.5);
      lb_geometry_to_patient (geometry, at, at);

      const float *old = vertex->normal;
      float normal[3];
      for (int w = 0; w < 3; w++)
        {
          vertex->position[w] = (float) at[w];
          normal[w] = (float) (hand
                               * (old[0] * planes[0][w] + old[1] * planes[1][w]
                                  + old[2] / stretch * planes[2][w]));
        }
      normalize (normal, vertex->normal);
    }

  if (hand < 0)
    for (guint t = 0; t < self->triangles->len; t++)
      {
        guint32 *triangle = g_array_index (self->triangles, LbTriangle, t), first = triangle[0];
        triangle[0] = triangle[1];
        triangle[1] = first;
      }
}
