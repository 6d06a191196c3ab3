/* A translucent colour by value, over the picture. SAMPLER suits the values' type, and one of
 * TINT_RANGE, TINT_SECOND and TINT_PHI says what they are. */
uniform highp SAMPLER samples;
uniform float low, high, opacity;
uniform int color_map; /* an LbColorScale */

out vec4 color;

float
value_at (ivec2 texel)
{
  return float (texelFetch (samples, ivec3 (address (texel), 0), 0).r);
}

/* Red, green and blue each rise in turn, as a glowing body's do. */
vec3
hot (float t)
{
  return clamp (vec3 (t * 2.6, t * 2.6 - 1.0, t * 4.0 - 3.0), 0.0, 1.0);
}

vec3
rainbow (float t)
{
  return clamp (1.5 - abs (3.5 * t + 0.25 - vec3 (3.0, 2.0, 1.0)), 0.0, 1.0);
}

vec3
map_color (float t)
{
  return color_map == 0   ? hot (t)
         : color_map == 1 ? rainbow (t)
         : color_map == 2 ? vec3 (0.0, t, 0.0)
                          : vec3 (t);
}

/* Red inside and blue outside, with a line at every quarter of the height. */
vec3
phi_color ()
{
  vec2 from_centres = position - 0.5, part = fract (from_centres);
  ivec2 texel = ivec2 (floor (from_centres));
  float upper = mix (value_at (texel), value_at (texel + ivec2 (1, 0)), part.x);
  float lower = mix (value_at (texel + ivec2 (0, 1)), value_at (texel + ivec2 (1, 1)), part.x);
  float t = mix (upper, lower, part.y) / high;

  vec3 end = t > 0.0 ? vec3 (0.85, 0.15, 0.1) : vec3 (0.1, 0.3, 0.85);
  float slope = 4.0 * fwidth (t), apart = abs (4.0 * t - round (4.0 * t));
  /* Lines that would run together are left out. */
  float line = abs (t) < 0.875 && slope < 0.34 ? clamp (1.0 - apart / (slope + 1e-6), 0.0, 1.0) : 0.0;
  return mix (vec3 (1.0), end, min (abs (t), 1.0)) * (1.0 - 0.6 * line);
}

void
main ()
{
  float value = value_at (ivec2 (floor (position)));
#if defined(TINT_RANGE)
  color = vec4 (1.0, 0.2, 0.75, 1.0) * (value >= low && value <= high ? opacity : 0.0);
#elif defined(TINT_SECOND)
  float t = clamp ((value - low) / max (high - low, 1e-30), 0.0, 1.0);
  color = vec4 (map_color (t), 1.0) * (value > low ? opacity : 0.0);
#else
  color = vec4 (phi_color (), 1.0) * opacity;
#endif
}
