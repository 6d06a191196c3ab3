layout (location = 0) in vec3 vertex_position;
layout (location = 1) in vec3 vertex_normal;

uniform mat3 rotation; /* from the volume's axes to the eye's */
uniform vec3 centre;
uniform vec3 scale;

out vec3 normal;

void
main ()
{
  normal = rotation * vertex_normal;
  gl_Position = vec4 (rotation * (vertex_position - centre) * scale, 1.0);
}
