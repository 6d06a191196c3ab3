#pragma once

typedef struct
{
  CutoutBox source, target;
  int type, channels, is_color;
  float offset, offset_rest; /* the two parts of a double */
  float gain;
  float substitute; /* for a pixel with nothing finite around it */
} GreyParams;

typedef struct
{
  CutoutBox area; /* to be computed */
  CutoutBox source, target;
} EdgeParams;

/* Fields stay within this, so that no sum or square of their differences overflows. */
#define FIELD_LIMIT 1e18f
