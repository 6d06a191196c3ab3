/* Labelled regions: a translucent fill, and an outline of constant width on the screen.
 *
 * The outline is traced by marching squares through the cells near the fragment. A cell lies
 * between the centres of four texels. With HAVE_PHI, it crosses a cell's side where phi is zero;
 * without HAVE_LABELS, all that is inside belongs to sole_label. IS_SOLID is for areas known to
 * have no outline. */
uniform highp usampler2D labels;
uniform highp sampler2D phi;
uniform vec2 sample_place; /* the centre of the pixel that a texel was taken from, within it */
uniform uint sole_label, selected;
uniform float half_width, selected_half_width; /* in screen pixels */
uniform float fill_opacity;
uniform float line_brightness;

out vec4 color;

struct Border
{
  float distance_squared;
  uint near, far; /* the labels on the fragment's side of it, and on the other */
};

const Border NO_BORDER = Border (1e12, 0u, 0u);

float
phi_at (ivec2 texel)
{
#ifdef HAVE_PHI
  return texelFetch (phi, address (texel), 0).r;
#else
  return 1.0;
#endif
}

uint
label_at (ivec2 texel)
{
#ifdef HAVE_LABELS
  return texelFetch (labels, address (texel), 0).r;
#else
  return phi_at (texel) > 0.0 ? sole_label : 0u;
#endif
}

Border
nearer (Border a, Border b)
{
  if (b.distance_squared < a.distance_squared)
    return b;
  return a;
}

/* The piece from @start, on a cell's side, to @end, seen from the origin. */
Border
piece (vec2 start, vec2 end, uint before, uint after)
{
  vec2 along = end - start;
  vec2 nearest = start + along * clamp (-dot (start, along) / (dot (along, along) + 1e-9), 0.0, 1.0);
  bool is_before = along.y * start.x - along.x * start.y > 0.0;
  return Border (before == after ? NO_BORDER.distance_squared : dot (nearest, nearest),
                 is_before ? before : after, is_before ? after : before);
}

/* Vectors hold a cell's corners clockwise from the top left, and the side that follows each. */
Border
border_in_cell (ivec2 cell, vec2 point)
{
  ivec2 b = cell + ivec2 (1, 0), c = cell + ivec2 (1, 1), d = cell + ivec2 (0, 1);
  uvec4 label = uvec4 (label_at (cell), label_at (b), label_at (c), label_at (d));
  vec4 crossed = vec4 (notEqual (label, label.yzwx));
  float count = dot (crossed, vec4 (1.0));
  if (count == 0.0)
    return Border (NO_BORDER.distance_squared, label.x, label.x);

  vec4 height = abs (vec4 (phi_at (cell), phi_at (b), phi_at (c), phi_at (d))) + 1e-6;
  vec4 touching = vec4 (notEqual (min (label, label.yzwx), uvec4 (0u)));
  vec4 t = mix (clamp (height / (height + height.yzwx), 0.02, 0.98), vec4 (0.5), touching);

  vec2 corner = vec2 (cell) - point;
  vec4 x = (vec4 (t.x, 1.0, 1.0 - t.z, 0.0) + corner.x) * texel_size.x;
  vec4 y = (vec4 (0.0, t.y, 1.0, 1.0 - t.w) + corner.y) * texel_size.y;
  vec2 middle = vec2 (dot (x, crossed), dot (y, crossed)) / count;

  return nearer (nearer (piece (vec2 (x.x, y.x), middle, label.x, label.y),
                         piece (vec2 (x.y, y.y), middle, label.y, label.z)),
                 nearer (piece (vec2 (x.z, y.z), middle, label.z, label.w),
                         piece (vec2 (x.w, y.w), middle, label.w, label.x)));
}

bool
is_marked (vec4 own)
{
  return selected != 0u && own.a > 0.0 && own.a < 1.0;
}

vec4
fill_of (uint label)
{
  vec4 fill = swatch (label);
  bool is_selected = label == selected || is_marked (fill);
  fill.a = ceil (fill.a);
  fill.a *= is_selected ? fill_opacity * (2.0 - fill_opacity) : fill_opacity;
  return vec4 (fill.rgb, 1.0) * fill.a;
}

bool
is_uniform (ivec2 first, ivec2 last, uint label)
{
  bool same = true;
  for (int y = first.y; y <= last.y; y++)
    for (int x = first.x; x <= last.x; x++)
      same = same && label_at (ivec2 (x, y)) == label;
  return same;
}

void
main ()
{
  vec2 point = position - sample_place;
  ivec2 home = ivec2 (floor (point));
  uint label = label_at (home);

#ifdef IS_SOLID
  color = fill_of (label);
#else
  vec2 reach = (selected_half_width + 0.5) / texel_size;
  ivec2 first = ivec2 (floor (point - reach)), last = ivec2 (floor (point + reach));
  Border border = NO_BORDER;
  /* An empty loop is the one branch that software renderers are sure to skip. */
  int last_row = is_uniform (first, last + 1, label) ? first.y - 1 : last.y;
  for (int y = first.y; y <= last_row; y++)
    for (int x = first.x; x <= last.x; x++)
      {
        Border found = border_in_cell (ivec2 (x, y), point);
        border = nearer (border, found);
        if (ivec2 (x, y) == home)
          label = found.near;
      }

  /* Where two objects touch, each has its half of the line. */
  vec4 near = swatch (border.near), far = swatch (border.far);
  vec4 line = near.a > 0.0 ? near : far;
  bool is_selected = (near.a > 0.0 ? border.near : border.far) == selected || is_marked (line);
  line = is_marked (line) ? vec4 (1.0) : vec4 (line.rgb, ceil (line.a));
  float half_line = is_selected ? selected_half_width : half_width;
  float coverage = line.a * clamp (half_line + 0.5 - sqrt (border.distance_squared), 0.0, 1.0);
  color = mix (fill_of (label), vec4 (line.rgb * line_brightness, 1.0), coverage);
#endif
}
