/* Marching cubes over the voxels' centres. Each vertex lies on the way from a centre inside to one
 * outside, and only ever slides along it, so smoothing cannot fold or open the surface. */
#include "analysis/mesh.h"

#include "analysis/cube-cases.h"
#include "analysis/float-box.h"
#include "core/parallel.h"

#define MARGIN 2 /* of empty voxels round a piece: one for the cubes, one for the blur */
#define LEAST_SHARE 0.1f
/* Keeps apart the vertices of two objects that touch, which readers of STL would weld. */
#define INSET 0.001f

typedef struct
{
  guint8 axis;
  gint8 outwards; /* 1 or -1, along the axis */
  float inner;    /* the place, along the axis, of the centre inside */
  float share;    /* of the way from there */
} Slide;

/* One piece's surface in the making, in voxels from the corner of its box. */
typedef struct
{
  LbMesh *mesh;
  guint first_vertex, first_triangle;
  Slide *slides; /* one for each of the piece's vertices */
  guint n_slides;
  LbBox box;
  guint8 *voxels;
  gssize strides[3];
  guint32 *known[2]; /* the vertex on each edge from an even and an odd slice; stale elsewhere */
} Builder;

/* The 3×3 binomial sum, out of 16, across the axis whose other strides are @u and @v. */
static inline int
sum_across (const guint8 *voxel, gssize u, gssize v)
{
  return 4 * voxel[0] + 2 * (voxel[-u] + voxel[u] + voxel[-v] + voxel[v]) + voxel[-u - v]
         + voxel[u - v] + voxel[v - u] + voxel[u + v];
}

/* Where the blurred object falls to one half, on the way from @inner. */
static float
find_share (const Builder *builder, const guint8 *inner, int axis, int outwards)
{
  gssize step = outwards * builder->strides[axis];
  int layers[4];
  for (int i = 0; i < 4; i++)
    layers[i] = sum_across (inner + (i - 1) * step, builder->strides[(axis + 1) % 3],
                            builder->strides[(axis + 2) % 3]);
  /* Blurring would thin a wall of one voxel to nothing, and close a gap as narrow. */
  if (layers[0] == 0 || layers[3] == 16)
    return 0.5f;

  int here = layers[0] + 2 * layers[1] + layers[2], there = layers[1] + 2 * layers[2] + layers[3];
  return here > there ? (float) (here - 32) / (float) (here - there) : 0.5f;
}

static void
add_vertex (Builder *builder, const guint8 *voxel, int x, int y, int z, int axis)
{
  LbVertex vertex = { { x + 0.5f, y + 0.5f, z + 0.5f } };
  Slide slide = { axis, *voxel ? 1 : -1, vertex.position[axis] + (*voxel ? 0.0f : 1.0f) };
  float share =
      find_share (builder, *voxel ? voxel : voxel + builder->strides[axis], axis, slide.outwards);
  slide.share = CLAMP (share, LEAST_SHARE, 1 - LEAST_SHARE);

  builder->known[z % 2][((gsize) y * builder->box.width + x) * 3 + axis] =
      builder->mesh->vertices->len;
  g_array_append_val (builder->mesh->vertices, vertex);
  builder->slides[builder->n_slides++] = slide;
}

/* Whether eight cubes in a row, from the one whose lowest corner is @voxel, hold no surface. */
static inline gboolean
is_uniform (const Builder *builder, const guint8 *voxel)
{
  guint64 expected = *voxel * G_GUINT64_CONSTANT (0x0101010101010101), differences = 0;
  for (int corner = 0; corner < 8; corner++)
    {
      guint64 eight;
      memcpy (&eight,
              voxel + (corner & 1) + (corner >> 1 & 1) * builder->strides[1]
                  + (corner >> 2) * builder->strides[2],
              sizeof eight);
      differences |= eight ^ expected;
    }
  return differences == 0;
}

/* The cubes are visited from the far corner, so the vertices on a cube's other edges exist by the
 * time that it adds those at its lowest corner. */
static void
march_cube (Builder *builder, const LbCubeCase *cases, const guint8 *voxel, int x, int y, int z)
{
  const gssize *strides = builder->strides;
  int inside = 0;
  for (int c = 0; c < 8; c++)
    inside |= voxel[(c & 1) + (c >> 1 & 1) * strides[1] + (c >> 2) * strides[2]] << c;

  for (int axis = 0; axis < 3; axis++)
    if (voxel[strides[axis]] != *voxel)
      add_vertex (builder, voxel, x, y, z, axis);

  for (int t = 0; t < cases[inside].n_triangles; t++)
    {
      LbTriangle triangle;
      for (int i = 0; i < 3; i++)
        {
          int edge = cases[inside].edges[t][i], c = edge / 3;
          gsize place = (gsize) (y + (c >> 1 & 1)) * builder->box.width + x + (c & 1);
          triangle[i] = builder->known[(z + (c >> 2)) % 2][place * 3 + edge % 3];
        }
      g_array_append_vals (builder->mesh->triangles, triangle, 1);
    }
}

static void
march (Builder *builder)
{
  const LbCubeCase *cases = lb_cube_cases ();
  LbBox box = builder->box;
  for (int z = box.depth - 1 - MARGIN; z >= MARGIN - 1; z--)
    for (int y = box.height - 1 - MARGIN; y >= MARGIN - 1; y--)
      {
        const guint8 *row = builder->voxels + z * builder->strides[2] + y * builder->strides[1];
        for (int end = box.width - MARGIN; end >= MARGIN; end -= 8)
          if (end < 8 || !is_uniform (builder, row + end - 8))
            for (int x = end - 1; x >= MAX (end - 8, MARGIN - 1); x--)
              march_cube (builder, cases, row + x, x, y, z);
      }
}

/* Across the triangle, and twice as long as its area. */
static inline void
find_normal (const LbVertex *vertices, const LbTriangle triangle, float normal[3])
{
  const float *a = vertices[triangle[0]].position, *b = vertices[triangle[1]].position;
  const float *c = vertices[triangle[2]].position;
  float u[] = { b[0] - a[0], b[1] - a[1], b[2] - a[2] };
  float v[] = { c[0] - a[0], c[1] - a[1], c[2] - a[2] };
  normal[0] = u[1] * v[2] - u[2] * v[1];
  normal[1] = u[2] * v[0] - u[0] * v[2];
  normal[2] = u[0] * v[1] - u[1] * v[0];
}

/* Puts the vertices @further out along their slides, and returns the volume that they enclose.
 * Their normals become six times the volume's gradient. */
static double
slide_vertices (Builder *builder, float further)
{
  LbVertex *vertices = &g_array_index (builder->mesh->vertices, LbVertex, 0);
  for (guint i = 0; i < builder->n_slides; i++)
    {
      Slide *slide = &builder->slides[i];
      LbVertex *vertex = &vertices[builder->first_vertex + i];
      slide->share = CLAMP (slide->share + further, LEAST_SHARE, 1 - LEAST_SHARE);
      vertex->position[slide->axis] =
          slide->inner + (float) slide->outwards * (slide->share - INSET);
      memset (vertex->normal, 0, sizeof vertex->normal);
    }

  double volume = 0;
  for (guint t = builder->first_triangle; t < builder->mesh->triangles->len; t++)
    {
      const guint32 *triangle = g_array_index (builder->mesh->triangles, LbTriangle, t);
      float normal[3];
      find_normal (vertices, triangle, normal);
      for (int i = 0; i < 3; i++)
        {
          volume += (double) normal[0] * vertices[triangle[i]].position[0];
          for (int a = 0; a < 3; a++)
            vertices[triangle[i]].normal[a] += normal[a];
        }
    }
  return volume / 6;
}

/* Blurring shrinks what is convex. Newton's method gives the voxels' volume back. */
static void
restore_volume (Builder *builder, double wanted)
{
  const LbVertex *vertices =
      &g_array_index (builder->mesh->vertices, LbVertex, builder->first_vertex);
  double missing = wanted - slide_vertices (builder, 0);
  for (int round = 0; round < 6 && fabs (missing) > 5e-4 * wanted; round++)
    {
      double gain = 0;
      for (guint i = 0; i < builder->n_slides; i++)
        gain += fabsf (vertices[i].normal[builder->slides[i].axis]) / 6;
      missing = wanted - slide_vertices (builder, (float) CLAMP (missing / gain, -0.25, 0.25));
    }
}

/* Meshes are made side by side, and none may take the memory that another has just checked for. */
static GMutex allocating;

/* There is one on each side of a voxel that faces outwards. */
static guint64
count_vertices (const LbRegion *region)
{
  guint64 covered = lb_region_overlap (region, 0, 1, 0) + lb_region_overlap (region, 0, 0, 1);
  return 2 * (region->runs->len + 2 * region->pixels - covered);
}

static gpointer
try_alloc (gsize count, gsize size, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&allocating);
  return lb_try_alloc (count, size, error);
}

static gboolean
add_piece (LbMesh *mesh, const LbRegion *piece, Slide *slides, GError **error)
{
  LbBox box = { piece->box.x - MARGIN,          piece->box.y - MARGIN,
                piece->box.z - MARGIN,          piece->box.width + 2 * MARGIN,
                piece->box.height + 2 * MARGIN, piece->box.depth + 2 * MARGIN };
  gssize slice = (gssize) box.width * box.height;
  g_autofree guint8 *voxels = try_alloc (slice, box.depth, error);
  g_autofree guint32 *known = voxels ? try_alloc (6 * slice, sizeof *known, error) : NULL;
  if (known == NULL)
    return FALSE;
  for (guint i = 0; i < piece->runs->len; i++)
    {
      LbRun run = lb_region_runs (piece)[i];
      memset (voxels + lb_box_offset (box, run.x, run.y, run.z), 1, run.length);
    }

  Builder builder = {
    .mesh = mesh,
    .first_vertex = mesh->vertices->len,
    .first_triangle = mesh->triangles->len,
    .slides = slides,
    .box = box,
    .voxels = voxels,
    .strides = { 1, box.width, slice },
    .known = { known, known + 3 * slice },
  };
  march (&builder);
  restore_volume (&builder, (double) piece->pixels);

  for (guint i = builder.first_vertex; i < mesh->vertices->len; i++)
    {
      float *position = g_array_index (mesh->vertices, LbVertex, i).position;
      position[0] += (float) box.x;
      position[1] += (float) box.y;
      position[2] += (float) box.z;
    }
  return TRUE;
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
reserve_mesh (const LbRegion *region, guint64 n_vertices, GPtrArray **pieces, GError **error)
{
  /* A vertex is in four cubes, and no cube has more triangles than vertices. GLib rounds an array's
   * size up to a power of two, and counts its items in 32 bits. */
  guint64 n_triangles = 4 * n_vertices;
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
  guint64 n_vertices = count_vertices (region);
  g_autoptr (GPtrArray) pieces = NULL;
  g_autoptr (LbMesh) self = reserve_mesh (region, n_vertices, &pieces, error);
  g_autofree Slide *slides = self ? try_alloc (n_vertices, sizeof *slides, error) : NULL;
  if (slides == NULL)
    return NULL;
  for (guint i = 0; i < pieces->len; i++)
    if (!add_piece (self, pieces->pdata[i], slides, error))
      return NULL;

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
  find_normal (&g_array_index (self->vertices, LbVertex, 0),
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
