/* Every other function that the engine looks for in a driver. None may be called. */
#include "config.h"

#include <stdlib.h>

#if LB_HAVE_CUDA
#include "compute/cuda/driver.h"
#else
#define LB_CUDA_FUNCTIONS(X)
#endif
#include "compute/opencl/driver.h"

void unexpected_call (void);

void
unexpected_call (void)
{
  abort ();
}

/* Weak, so that those of mock-drivers.c win. */
#define STUB(name)                                                                                 \
  __asm__(".weak " G_STRINGIFY (name) "\n.set " G_STRINGIFY (name) ", unexpected_call");
LB_CUDA_FUNCTIONS (STUB)
LB_OPENCL_FUNCTIONS (STUB)
