in vec3 normal; /* zero for lines, which are not lit */

uniform vec3 base_color;

out vec4 color;

void
main ()
{
  const vec3 light = normalize (vec3 (-0.35, 0.5, 1.0));
  const vec3 halfway = normalize (light + vec3 (0.0, 0.0, 1.0));

  float size = length (normal);
  vec3 facing = normal / max (size, 1e-6);
  float diffuse = 0.3 + 0.7 * max (dot (facing, light), 0.0);
  float shine = 0.2 * pow (max (dot (facing, halfway), 0.0), 30.0);
  color = vec4 (size > 1e-6 ? base_color * diffuse + shine : base_color, 1.0);
}
