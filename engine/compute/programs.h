/* The kernel programs built into the library. */
#pragma once

#include <stddef.h>

typedef struct
{
  const char *name;
  const char *opencl_source;
  const void *cuda_binary; /* a fatbin; NULL in a build without nvcc */
} LbProgram;

/* Ends with a NULL name. */
extern const LbProgram lb_programs[];
