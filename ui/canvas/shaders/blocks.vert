/* Places one rectangle of a clipmap's window for each instance. */
layout (location = 0) in vec4 rectangle; /* left, top, right, bottom, in texels */

uniform mat3x2 to_clip;

out vec2 position;

void
main ()
{
  vec2 corner = vec2 (gl_VertexID & 1, gl_VertexID >> 1);
  position = rectangle.xy * (1.0 - corner) + rectangle.zw * corner;
  gl_Position = vec4 (to_clip * vec3 (position, 1.0), 0.0, 1.0);
}
