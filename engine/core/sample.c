/* The sample types. */
#include "core/image.h"

static const struct
{
  const char *name;
  gsize size;
} types[] = {
  [LB_SAMPLE_UINT8] = { "uint8", 1 },     [LB_SAMPLE_INT8] = { "int8", 1 },
  [LB_SAMPLE_UINT16] = { "uint16", 2 },   [LB_SAMPLE_INT16] = { "int16", 2 },
  [LB_SAMPLE_UINT32] = { "uint32", 4 },   [LB_SAMPLE_INT32] = { "int32", 4 },
  [LB_SAMPLE_FLOAT32] = { "float32", 4 }, [LB_SAMPLE_FLOAT64] = { "float64", 8 },
};

gsize
lb_sample_size (LbSampleType type)
{
  return types[type].size;
}

const char *
lb_sample_name (LbSampleType type)
{
  return types[type].name;
}

void
lb_samples_to_double (LbSampleType type, gconstpointer samples, gsize stride, gsize count,
                      double *out)
{
#define CONVERT(name, c_type)                                                                      \
  case name:                                                                                       \
    for (gsize i = 0; i < count; i++)                                                              \
      out[i] = ((const c_type *) samples)[i * stride];                                             \
    break

  switch (type)
    {
      CONVERT (LB_SAMPLE_UINT8, guint8);
      CONVERT (LB_SAMPLE_INT8, gint8);
      CONVERT (LB_SAMPLE_UINT16, guint16);
      CONVERT (LB_SAMPLE_INT16, gint16);
      CONVERT (LB_SAMPLE_UINT32, guint32);
      CONVERT (LB_SAMPLE_INT32, gint32);
      CONVERT (LB_SAMPLE_FLOAT32, float);
      CONVERT (LB_SAMPLE_FLOAT64, double);
    }
#undef CONVERT
}
