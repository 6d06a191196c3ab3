#include "program.h"

gboolean
lb_gl_check (GError **error)
{
  if (epoxy_gl_version () >= (epoxy_is_desktop_gl () ? 33 : 30))
    return TRUE;
  return lb_fail (error, LB_ERROR_DEVICE, _ ("The graphics driver offers only OpenGL %s."),
                  glGetString (GL_VERSION));
}

gboolean
lb_gl_is_software (void)
{
  return g_regex_match_simple ("llvmpipe|softpipe|swrast|swiftshader|software",
                               (const char *) glGetString (GL_RENDERER), G_REGEX_CASELESS, 0);
}

int
lb_gl_max_texture_size (void)
{
  GLint size = 0;
  glGetIntegerv (GL_MAX_TEXTURE_SIZE, &size);
  return size;
}

/* A faint grey, premultiplied, sets a view off from light and dark themes alike. */
void
lb_gl_clear_to_ground (GLbitfield other_buffers)
{
  glClearColor (0.04f, 0.04f, 0.04f, 0.16f);
  glClear (GL_COLOR_BUFFER_BIT | other_buffers);
}

static void
attach_shader (GLuint program, GLenum stage, const char *defines, const char *files, GString *log)
{
  g_autoptr (GString) source = g_string_new (
      epoxy_is_desktop_gl () ? "#version 330 core\n"
                             : "#version 300 es\nprecision highp float;\nprecision highp int;\n");
  g_string_append (source, defines);

  g_auto (GStrv) names = g_strsplit (files, " ", 0);
  for (char **name = names; *name != NULL; name++)
    {
      g_autofree char *path = g_strconcat ("/org/levelbrush/shaders/", *name, NULL);
      g_autoptr (GBytes) text = g_resources_lookup_data (path, 0, NULL);
      g_string_append (source, g_bytes_get_data (text, NULL));
    }

  GLuint shader = glCreateShader (stage);
  glShaderSource (shader, 1, (const char *const *) &source->str, NULL);
  glCompileShader (shader);
  char messages[1024] = "";
  glGetShaderInfoLog (shader, sizeof messages, NULL, messages);
  g_string_append (log, messages);
  glAttachShader (program, shader);
  glDeleteShader (shader);
}

GLuint
lb_program_new (const char *defines, const char *vertex, const char *fragment, GError **error)
{
  g_autoptr (GString) log = g_string_new (NULL);
  GLuint program = glCreateProgram ();
  attach_shader (program, GL_VERTEX_SHADER, defines, vertex, log);
  attach_shader (program, GL_FRAGMENT_SHADER, defines, fragment, log);
  glLinkProgram (program);

  GLint linked = GL_FALSE;
  glGetProgramiv (program, GL_LINK_STATUS, &linked);
  if (linked)
    return program;

  char messages[1024] = "";
  glGetProgramInfoLog (program, sizeof messages, NULL, messages);
  glDeleteProgram (program);
  lb_fail (error, LB_ERROR_DEVICE, _ ("The graphics driver could not build a shader: %s"),
           g_string_append (log, messages)->str);
  return 0;
}

GLint
lb_uniform (const char *name)
{
  GLint program = 0;
  glGetIntegerv (GL_CURRENT_PROGRAM, &program);
  return glGetUniformLocation (program, name);
}

GLuint
lb_texture_new (LbTexelFormat format, int width, int height, int layers)
{
  GLenum target = layers > 0 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
  GLuint texture;
  glGenTextures (1, &texture);
  glBindTexture (target, texture);
  glTexParameteri (target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri (target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  if (layers > 0)
    glTexImage3D (target, 0, format.internal, width, height, layers, 0, format.format, format.type,
                  NULL);
  else
    glTexImage2D (target, 0, format.internal, width, height, 0, format.format, format.type, NULL);
  return texture;
}

void
lb_texture_bind (GLuint texture, int unit, const char *name)
{
  glActiveTexture (GL_TEXTURE0 + unit);
  glBindTexture (GL_TEXTURE_2D, texture);
  glActiveTexture (GL_TEXTURE0);
  glUniform1i (lb_uniform (name), unit);
}

void
lb_texture_clear (GLuint *texture)
{
  glDeleteTextures (1, texture);
  *texture = 0;
}

void
lb_texture_read (GLuint texture, int width, int height, GLenum format, GLenum type, gpointer texels)
{
  GLint previous;
  GLuint framebuffer;
  glGetIntegerv (GL_READ_FRAMEBUFFER_BINDING, &previous);
  glGenFramebuffers (1, &framebuffer);
  glBindFramebuffer (GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D (GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);

  glReadPixels (0, 0, width, height, format, type, texels);
  glBindFramebuffer (GL_READ_FRAMEBUFFER, previous);
  glDeleteFramebuffers (1, &framebuffer);
}
