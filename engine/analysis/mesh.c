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
  GArray *slides;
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
  g_array_append_val (builder->slides, slide);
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
  for (guint i = 0; i < builder->slides->len; i++)
    {
      Slide *slide = &g_array_index (builder->slides, Slide, i);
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
      for (guint i = 0; i < builder->slides->len; i++)
        gain += fabsf (vertices[i].normal[g_array_index (builder->slides, Slide, i).axis]) / 6;
      missing = wanted - slide_vertices (builder, (float) CLAMP (missing / gain, -0.25, 0.25));
    }
}

static void
add_piece (LbMesh *mesh, const LbRegion *piece)
{
  LbBox box = { piece->box.x - MARGIN,          piece->box.y - MARGIN,
                piece->box.z - MARGIN,          piece->box.width + 2 * MARGIN,
                piece->box.height + 2 * MARGIN, piece->box.depth + 2 * MARGIN };
  gssize slice = (gssize) box.width * box.height;
  g_autofree guint8 *voxels = g_malloc0_n (slice, box.depth);
  for (guint i = 0; i < piece->runs->len; i++)
    {
      LbRun run = lb_region_runs (piece)[i];
      memset (voxels + lb_box_offset (box, run.x, run.y, run.z), 1, run.length);
    }

  g_autofree guint32 *known = g_new (guint32, 6 * slice);
  g_autoptr (GArray) slides = g_array_new (FALSE, FALSE, sizeof (Slide));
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
}

static void
normalize (const float from[3], float to[3])
{
  float length = sqrtf (from[0] * from[0] + from[1] * from[1] + from[2] * from[2]);
  for (int a = 0; a < 3; a++)
    to[a] = length > 0 ? from[a] / length : (float) (a == 2);
}

/* Each vertex takes in its neighbours' normals, which hides what is left of the voxels' steps. */
static void
soften_normals (LbMesh *self)
{
  LbVertex *vertices = (LbVertex *) (gpointer) self->vertices->data;
  g_autofree float *sums = g_new0 (float, 3 * (gsize) self->vertices->len);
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
}

LbMesh *
lb_mesh_new (const LbRegion *region, const double spacing[3])
{
  LbMesh *self = g_new (LbMesh, 1);
  *self = (LbMesh){ region->label, g_array_new (FALSE, FALSE, sizeof (LbVertex)),
                    g_array_new (FALSE, FALSE, sizeof (LbTriangle)) };
  g_autoptr (GPtrArray) pieces = lb_region_split (region, LB_TOUCH_SIDES);
  for (guint i = 0; i < pieces->len; i++)
    add_piece (self, pieces->pdata[i]);

  for (guint i = 0; i < self->vertices->len; i++)
    for (int a = 0; a < 3; a++)
      {
        LbVertex *vertex = &g_array_index (self->vertices, LbVertex, i);
        vertex->position[a] *= (float) spacing[a];
        vertex->normal[a] *= (float) (spacing[0] / spacing[a]);
      }
  soften_normals (self);
  return self;
}

void
lb_mesh_free (LbMesh *self)
{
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
thin_out (const LbRegion *region, int stride)
{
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
} Meshing;

static void
mesh_regions (gpointer data, gsize begin, gsize end)
{
  const Meshing *meshing = data;
  for (gsize i = begin; i < end; i++)
    {
      const LbRegion *region = meshing->regions->pdata[i];
      g_autoptr (LbRegion) thinned =
          meshing->stride > 1 ? thin_out (region, meshing->stride) : NULL;
      /* An object that falls between the samples is small enough to have in full. */
      gboolean is_thinned = thinned != NULL && thinned->pixels > 0;
      double spacing[3];
      for (int a = 0; a < 3; a++)
        spacing[a] = meshing->spacing[a] * (is_thinned ? meshing->stride : 1);
      meshing->meshes->pdata[i] = lb_mesh_new (is_thinned ? thinned : region, spacing);
    }
}

GPtrArray *
lb_meshes_from_labels (const LbTileMap *labels, const double spacing[3], int stride)
{
  g_autoptr (GPtrArray) regions = lb_regions_from_labels (labels);
  GPtrArray *meshes = g_ptr_array_new_with_free_func ((GDestroyNotify) lb_mesh_free);
  g_ptr_array_set_size (meshes, (int) regions->len);
  lb_parallel_for (regions->len, 1, mesh_regions, &(Meshing){ regions, meshes, spacing, stride });
  return meshes;
}

static gboolean
is_mirrored (const double axes[3][3])
{
  double determinant = 0;
  for (int a = 0; a < 3; a++)
    {
      int b = (a + 1) % 3, c = (a + 2) % 3;
      determinant += axes[0][a] * (axes[1][b] * axes[2][c] - axes[1][c] * axes[2][b]);
    }
  return determinant < 0;
}

void
lb_mesh_place (LbMesh *self, const LbGeometry *geometry)
{
  for (guint i = 0; i < self->vertices->len; i++)
    {
      LbVertex *vertex = &g_array_index (self->vertices, LbVertex, i), old = *vertex;
      for (int w = 0; w < 3; w++)
        {
          double position = geometry->origin[w], normal = 0;
          for (int a = 0; a < 3; a++)
            {
              position += (old.position[a] - geometry->spacing[a] / 2) * geometry->direction[a][w];
              normal += old.normal[a] * geometry->direction[a][w];
            }
          vertex->position[w] = (float) position;
          vertex->normal[w] = (float) normal;
        }
    }

  if (is_mirrored (geometry->direction))
    for (guint t = 0; t < self->triangles->len; t++)
      {
        guint32 *triangle = g_array_index (self->triangles, LbTriangle, t), first = triangle[0];
        triangle[0] = triangle[1];
        triangle[1] = first;
      }
}
