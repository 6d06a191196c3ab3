/* Finds the texels of a clipmap's window in a texture that wraps around. */
in vec2 position; /* in texels, from the window's corner */
flat in vec2 texel_size; /* on the screen */

uniform ivec2 last_texel, stride, shift, last_address, wrap;

ivec2
address (ivec2 texel)
{
  ivec2 at = min (clamp (texel, ivec2 (0), last_texel) * stride + shift, last_address);
  return at - wrap * ivec2 (greaterThanEqual (at, wrap));
}
