/* Shaders and textures, for desktop OpenGL 3.3 and OpenGL ES 3.0 alike.
 * Everything in this folder needs a current context, and nothing needs GTK. */
#pragma once

#include "core/common.h"

#include <epoxy/gl.h>

typedef struct
{
  GLenum internal, format, type;
} LbTexelFormat;

/* Fails where the context is too old. */
gboolean lb_gl_check (GError **error);
/* Whether the CPU does the drawing, which then competes with the solver. */
gboolean lb_gl_is_software (void);
int lb_gl_max_texture_size (void);
/* Clears the colour buffer, and @other_buffers. */
void lb_gl_clear_to_ground (GLbitfield other_buffers);

/* @vertex and @fragment name files in shaders/, parted by spaces, to be joined after @defines. */
GLuint lb_program_new (const char *defines, const char *vertex, const char *fragment,
                       GError **error);

/* A uniform of the program in use. */
GLint lb_uniform (const char *name);

/* Unfiltered, with undefined contents, and left bound. No @layers makes a GL_TEXTURE_2D. */
GLuint lb_texture_new (LbTexelFormat format, int width, int height, int layers);
/* Binds a GL_TEXTURE_2D to the sampler @name of the program in use. */
void lb_texture_bind (GLuint texture, int unit, const char *name);
/* The lowest rows of a GL_TEXTURE_2D. */
void lb_texture_read (GLuint texture, int width, int height, GLenum format, GLenum type,
                      gpointer texels);
void lb_texture_clear (GLuint *texture);

#define LB_TEXELS_PHI ((LbTexelFormat){ GL_R32F, GL_RED, GL_FLOAT })
#define LB_TEXELS_LABELS ((LbTexelFormat){ GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT })
