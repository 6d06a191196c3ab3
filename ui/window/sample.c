#include "window/sample.h"

#define WIDTH 960
#define HEIGHT 680
#define LATTICE 64

typedef struct
{
  float x, y, radius;
} Cell;

/* Some stand alone and some touch, to show that one dab each keeps them apart. */
static const Cell cells[] = {
  { 480, 335, 82 }, { 150, 130, 58 }, { 330, 105, 44 }, { 565, 110, 55 }, { 655, 150, 50 },
  { 850, 110, 47 }, { 105, 340, 48 }, { 275, 290, 52 }, { 715, 345, 56 }, { 865, 300, 42 },
  { 170, 545, 60 }, { 272, 504, 52 }, { 470, 570, 50 }, { 660, 550, 45 }, { 840, 525, 64 },
};

static const float slide_color[] = { 240, 228, 234 };
static const float fibre_color[] = { 224, 186, 208 };
static const float cell_color[] = { 140, 92, 172 };
static const float grain_color[] = { 88, 52, 134 };

/* Smooth noise from 0 to 1, with features about @size pixels wide. */
static float
texture (const float *lattice, float x, float y, float size)
{
  int column = x / size, row = y / size;
  float u = x / size - column, v = y / size - row, sum = 0;
  u *= u * (3 - 2 * u);
  v *= v * (3 - 2 * v);
  for (int j = 0; j < 2; j++)
    for (int i = 0; i < 2; i++)
      sum += lattice[(row + j) % LATTICE * LATTICE + (column + i) % LATTICE] * (i ? u : 1 - u)
             * (j ? v : 1 - v);
  return sum;
}

/* About how many pixels (x, y) lies inside the cell; negative outside. */
static float
depth_in_cell (guint index, float x, float y)
{
  const Cell *cell = &cells[index];
  float dx = x - cell->x, dy = y - cell->y, distance = sqrtf (dx * dx + dy * dy);
  if (distance > 1.5f * cell->radius)
    return -cell->radius;

  float angle = atan2f (dy, dx), phase = 2.4f * index;
  float wobble = 0.11f * cosf (2 * angle + phase) + 0.05f * cosf (3 * angle - 2 * phase)
                 + 0.025f * cosf (5 * angle + 3 * phase);
  return cell->radius * (1 + wobble) - distance;
}

/* How much of the pixel is cell. A pale seam runs where two cells meet. */
static float
coverage (float x, float y)
{
  float deepest = -INFINITY, second = -INFINITY;
  for (guint i = 0; i < G_N_ELEMENTS (cells); i++)
    {
      float depth = depth_in_cell (i, x, y);
      second = MAX (second, MIN (depth, deepest));
      deepest = MAX (deepest, depth);
    }
  float depth = MIN (deepest, (deepest - second) / 2 - 0.6f);
  return CLAMP (0.5f + depth / 3, 0, 1);
}

static float
mix (float a, float b, float share)
{
  return a + (b - a) * share;
}

LbImage *
lb_sample_image_new (GError **error)
{
  LbImageInfo info = lb_image_info ((LbExtent){ WIDTH, HEIGHT, 1 }, 3, LB_SAMPLE_UINT8);
  info.geometry.spacing[0] = info.geometry.spacing[1] = 0.125;
  g_strlcpy (info.geometry.unit, "um", sizeof info.geometry.unit);

  gpointer samples;
  LbImage *image = lb_image_alloc (&info, &samples, error);
  if (image == NULL)
    return NULL;

  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree float *lattice = g_new (float, LATTICE *LATTICE);
  for (int i = 0; i < LATTICE * LATTICE; i++)
    lattice[i] = g_rand_double (random);

  guint8 *out = samples;
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      {
        float fibres = texture (lattice, x + 0.6f * y, y, 70) * texture (lattice, x + y, 2 * y, 19);
        float grains = (texture (lattice, x, y, 13) + texture (lattice, x + y, y, 5)) / 2;
        float inside = coverage (x, y), noise = g_rand_double_range (random, -7, 7);
        for (int c = 0; c < 3; c++)
          *out++ = noise
                   + mix (mix (slide_color[c], fibre_color[c], fibres),
                          mix (cell_color[c], grain_color[c], grains), inside);
      }
  return image;
}
