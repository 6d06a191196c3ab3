/* Marching cubes over the voxels' centres. Each vertex lies on the way from a centre inside to one
 * outside, and only ever slides along it, so smoothing cannot fold or open the surface. */
#include "analysis/marching-cubes.h"

#include "analysis/cube-cases.h"
#include "analysis/float-box.h"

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
      lb_triangle_normal (vertices, triangle, normal);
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

/* There is one on each side of a voxel that faces outwards. */
guint64
lb_marching_cubes_count_vertices (const LbRegion *region)
{
  guint64 covered = lb_region_overlap (region, 0, 1, 0) + lb_region_overlap (region, 0, 0, 1);
  return 2 * (region->runs->len + 2 * region->pixels - covered);
}

static LbBox
add_margin (LbBox box)
{
  return (LbBox){ box.x - MARGIN,         box.y - MARGIN,          box.z - MARGIN,
                  box.width + 2 * MARGIN, box.height + 2 * MARGIN, box.depth + 2 * MARGIN };
}

gsize
lb_marching_cubes_get_room (const LbRegion *piece)
{
  LbBox box = add_margin (piece->box);
  return (gsize) box.width * box.height * (6 * sizeof (guint32) + box.depth)
         + lb_marching_cubes_count_vertices (piece) * sizeof (Slide);
}

void
lb_marching_cubes_add (LbMesh *mesh, const LbRegion *piece, gpointer room)
{
  LbBox box = add_margin (piece->box);
  gssize slice = (gssize) box.width * box.height;
  guint32 *known = room;
  Slide *slides = (gpointer) (known + 6 * slice);
  guint8 *voxels = (gpointer) (slides + lb_marching_cubes_count_vertices (piece));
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
}
