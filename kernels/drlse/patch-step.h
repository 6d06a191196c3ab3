/* One 2D step of a patch of 4×2 pixels, by one thread alone. It finds the slopes of the ring around
 * the patch for itself, which costs less than to wait for neighbours and to fetch theirs.
 *
 * The sums are ordered as in the other 2D kernels, so that all give the same bits. */
#pragma once

#include "drlse/row.h"

typedef struct __attribute__ ((aligned (8)))
{
  float at[2];
} Pair;

/* Where a patch lies in the image. */
typedef struct
{
  int x, y;
  int columns, rows; /* of the image, from the patch's first on */
  int at_border;     /* of the tile, and a constant: the inner tiles have code without the checks */
} Place;

/* A field from two pixels before the patch to two after it. */
typedef struct
{
  float at[6][8];
} Window;

#define AT(window, j, i) (window).at[(j) + 2][(i) + 2]
#define EACH(i, first, end)                                                                        \
  UNROLL                                                                                           \
  for (int i = (first); i < (end); i++)

/* The image's row that is nearest to row @j of the patch, counted from the patch too. */
INLINE int
nearest_row (int j, Place place)
{
  return place.at_border ? clampi (j, -place.y, place.rows - 1) : j;
}

/* Beyond the image, a field repeats the pixels on its border. */
INLINE void
repeat_sideways (Window *window, int j, int reach, Place place)
{
  EACH (i, 1, 4 + reach)
  if (place.at_border && i >= place.columns)
    AT (*window, j, i) = AT (*window, j, i - 1);
  if (place.at_border && place.x == 0)
    AT (*window, j, -1) = AT (*window, j, 0);
}

INLINE void
repeat_vertically (Window *window, Place place)
{
  EACH_COLUMN (i)
  {
    EACH (j, 1, 3)
    if (place.at_border && j >= place.rows)
      AT (*window, j, i) = AT (*window, j - 1, i);
    if (place.at_border && place.y == 0)
      AT (*window, -1, i) = AT (*window, 0, i);
  }
}

/* The compiler drops the corners, and all else that is not used. */
INLINE Window
load_phi (LOCAL_POINTER const float *first, int pitch, Place place)
{
  Window phi;
  EACH (j, -2, 4)
  {
    LOCAL_POINTER const float *row = first + nearest_row (j, place) * pitch;
    Row centre = *(LOCAL_POINTER const Row *) row;
    Pair left = *(LOCAL_POINTER const Pair *) (row - 2);
    Pair right = *(LOCAL_POINTER const Pair *) (row + 4);
    EACH (i, -2, 6)
    AT (phi, j, i) = i < 0 ? left.at[i & 1] : i < 4 ? centre.at[i & 3] : right.at[i & 1];
    repeat_sideways (&phi, j, 2, place);
  }
  return phi;
}

INLINE Window
load_edges (GLOBAL const float *first, int pitch, Place place)
{
  Window edge;
  EACH (j, -1, 3)
  {
    GLOBAL const float *row = first + nearest_row (j, place) * pitch;
    Row centre = ROW_AT (row);
    EACH (i, -1, 5)
    AT (edge, j, i) = i < 0 || i > 3 ? row[i] : centre.at[i & 3];
  }
  return edge;
}

#define ACROSS(window, j, i) (AT (window, j, i + 1) - AT (window, j, i - 1))
#define DOWN(window, j, i) (AT (window, j + 1, i) - AT (window, j - 1, i))

/* From the patch at @from to that at @to, in fields whose rows lie @pitch apart. */
INLINE void
step_patch (LOCAL_POINTER const float *from, LOCAL_POINTER float *to, int pitch,
            GLOBAL const float *edges, Place place, DrlsePass pass)
{
  Window edge = load_edges (edges, pass.layout.pitch, place), phi = load_phi (from, pitch, place);
  Window flux_x, flux_y, normal_x, normal_y;
  EACH (j, -1, 3)
  {
    EACH (i, -1, 5)
    {
      float dx = ACROSS (phi, j, i), dy = DOWN (phi, j, i);
      float q = steepness_2d (dx, dy), per_length = real_rsqrt (q), rate = well (q, per_length);
      AT (flux_x, j, i) = rounded_product (rate, dx);
      AT (flux_y, j, i) = rounded_product (rate, dy);
      AT (normal_x, j, i) = rounded_product (per_length, dx);
      AT (normal_y, j, i) = rounded_product (per_length, dy);
    }
    repeat_sideways (&flux_x, j, 1, place);
    repeat_sideways (&normal_x, j, 1, place);
  }
  repeat_vertically (&flux_y, place);
  repeat_vertically (&normal_y, place);

  EACH (j, 0, 2)
  {
    Row next;
    EACH_COLUMN (i)
    {
      float around =
          (AT (phi, j, i - 1) + AT (phi, j, i + 1)) + (AT (phi, j - 1, i) + AT (phi, j + 1, i));
      float sum = diffuse_2d (AT (phi, j, i), around, pass.forces);
      sum = add_well (sum, ACROSS (flux_x, j, i), pass.forces);
      sum = add_well (sum, DOWN (flux_y, j, i), pass.forces);
      float pull = mul_add (ACROSS (edge, j, i), AT (normal_x, j, i),
                            DOWN (edge, j, i) * AT (normal_y, j, i));
      float bend = ACROSS (normal_x, j, i) + DOWN (normal_y, j, i);
      next.at[i] = add_contour (sum, AT (phi, j, i), AT (edge, j, i), pull, bend, pass.forces);
    }
    *(LOCAL_POINTER Row *) (to + j * pitch) = next;
  }
}
