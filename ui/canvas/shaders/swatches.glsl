/* Looks a label's colour up in the hash table that gl/swatches.c makes. */
uniform highp usampler2D swatches;
uniform uint swatch_bits;
uniform uint default_swatch;

/* Alpha is 0 for no object and for a hidden one, else 1, or just below for LB_MARKED. */
vec4
swatch (uint label)
{
  uint slot = (label * 2654435761u) >> (32u - swatch_bits);
  uvec2 entry;
  do
    {
      entry = texelFetch (swatches, ivec2 (slot & 255u, slot >> 8), 0).rg;
      slot = (slot + 1u) & ((1u << swatch_bits) - 1u);
    }
  while (entry.x != label && entry.x != 0u && label != 0u);

  uint argb = label == 0u ? 0u : entry.x == label ? entry.y : default_swatch;
  return vec4 (uvec4 (argb >> 16, argb >> 8, argb, argb >> 24) & 255u) / 255.0;
}
