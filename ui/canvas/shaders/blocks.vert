/* Places one rectangle of a clipmap's window for each instance. */
layout (location = 0) in vec4 rectangle; /* left, top, right, bottom, in texels */
layout (location = 1) in vec2 heights;   /* where top and bottom lie, if the rows are uneven */

uniform mat3x2 to_clip;
uniform vec2 mean_texel_size; /* on the screen */

out vec2 position;
flat out vec2 texel_size;

void
main ()
{
  vec2 corner = vec2 (gl_VertexID & 1, gl_VertexID >> 1);
  position = rectangle.xy * (1.0 - corner) + rectangle.zw * corner;
  float height = heights.x * (1.0 - corner.y) + heights.y * corner.y;
  gl_Position = vec4 (to_clip * vec3 (position.x, height, 1.0), 0.0, 1.0);

  /* A thin row counts as a screen pixel high, which keeps an outline within the shader's reach. */
  float stretch = (heights.y - heights.x) / (rectangle.w - rectangle.y);
  float size = mean_texel_size.y;
  texel_size = vec2 (mean_texel_size.x, max (size * stretch, min (size, 1.0)));
}
