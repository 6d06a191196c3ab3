/* How the CPU back end finds and calls a kernel. */
#pragma once

#include <stddef.h>

typedef enum
{
  LB_CPU_BASELINE,
  LB_CPU_AVX2,
  LB_CPU_AVX512,
} LbCpuLevel;

typedef struct
{
  const char *program, *name;
  LbCpuLevel level;
  int is_task;
  int n_buffers;
  size_t params_size;
  void (*run_row) (void *const *buffers, const void *params, int first, int last, int y, int z);
} LbCpuKernel;

/* Data alone, unlike a constructor, so no AVX instruction runs before the processor is known. */
#define LB_LIST_CPU_KERNEL(entry)                                                                  \
  static const LbCpuKernel *entry##_link __attribute__ ((used, section ("lb_cpu_kernels"))) = &entry

/* Memory for the calling thread alone, aligned to 64 bytes, valid until it asks again. Where there
 * is none it does not return: the kernel ends, and its queue has the failure. */
void *lb_cpu_scratch (size_t size);
