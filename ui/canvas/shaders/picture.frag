/* The image. SAMPLER suits its sample type, and each of LAYERS holds four channels. */
uniform highp SAMPLER samples;
uniform vec4 black[LAYERS], gain[LAYERS];
uniform bool inverted;
uniform mat4x3 tints[LAYERS];

out vec4 color;

vec4
brightness (ivec2 texel, int layer)
{
  vec4 value = vec4 (texelFetch (samples, ivec3 (address (texel), layer), 0));
  return (value - black[layer]) * gain[layer];
}

/* Clamping first keeps an extreme value from bleeding into its neighbours. */
vec3
shade (ivec2 texel)
{
  vec3 sum = vec3 (0.0);
  for (int layer = 0; layer < LAYERS; layer++)
    sum += tints[layer] * clamp (brightness (texel, layer), 0.0, 1.0);
  return sum;
}

void
main ()
{
  /* Enlarged texels are crisp squares, blended only in the screen pixel where two meet. */
  vec2 from_centres = position - 0.5;
  ivec2 texel = ivec2 (floor (from_centres));
  vec2 blend = clamp ((fract (from_centres) - 0.5) * max (texel_size, 1.0) + 0.5, 0.0, 1.0);

  vec3 upper = mix (shade (texel), shade (texel + ivec2 (1, 0)), blend.x);
  vec3 lower = mix (shade (texel + ivec2 (0, 1)), shade (texel + ivec2 (1, 1)), blend.x);
  vec3 light = min (mix (upper, lower, blend.y), 1.0);
  color = vec4 (inverted ? 1.0 - light : light, 1.0);
}
