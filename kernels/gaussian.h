#pragma once

typedef struct
{
  LbBox area; /* to be computed */
  LbBox source, target;
  int source_type, target_type;
  int channels, axis, reach;
} BlurParams;
