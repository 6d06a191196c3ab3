// The baseline for the mean: NPP's box filter on 8192² RGB that is already on the device.
// nvcc -O3 npp_box.cu -lnppif -lnppc; ./a.out RADIUS... prints the seconds for each.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <npp.h>
#include <random>
#include <vector>

#define REQUIRE(...)                                                                               \
  if (int status = (__VA_ARGS__))                                                                  \
    {                                                                                              \
      fprintf (stderr, "%s failed with %d\n", #__VA_ARGS__, status);                               \
      exit (1);                                                                                    \
    }

static NppStreamContext
default_context ()
{
  cudaDeviceProp device;
  REQUIRE (cudaGetDeviceProperties (&device, 0));
  NppStreamContext context = {};
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

int
main (int argc, char **argv)
{
  const int side = 8192, pitch = 3 * side;
  const size_t bytes = (size_t) pitch * side;
  std::vector<unsigned long long> pixels (bytes / 8);
  std::generate (pixels.begin (), pixels.end (), std::mt19937_64 (1));

  Npp8u *source, *target;
  cudaEvent_t began, ended;
  REQUIRE (cudaMalloc (&source, bytes));
  REQUIRE (cudaMalloc (&target, bytes));
  REQUIRE (cudaMemcpy (source, pixels.data (), bytes, cudaMemcpyHostToDevice));
  REQUIRE (cudaEventCreate (&began));
  REQUIRE (cudaEventCreate (&ended));
  NppStreamContext context = default_context ();

  for (int i = 1; i < argc; i++)
    {
      int radius = atoi (argv[i]), length = 2 * radius + 1;
      size_t inside = (size_t) radius * (pitch + 3);
      float best = 1e30f, milliseconds;

      // The quicker of NPP's two forms counts: one has a border, the other leaves it out.
      for (int round = 0; round < 6; round++)
        {
          REQUIRE (cudaEventRecord (began));
          REQUIRE (round % 2 ? nppiFilterBoxBorder_8u_C3R_Ctx (
                       source, pitch, { side, side }, { 0, 0 }, target, pitch, { side, side },
                       { length, length }, { radius, radius }, NPP_BORDER_REPLICATE, context)
                             : nppiFilterBox_8u_C3R_Ctx (source + inside, pitch, target, pitch,
                                                         { side - 2 * radius, side - 2 * radius },
                                                         { length, length }, { radius, radius },
                                                         context));
          REQUIRE (cudaEventRecord (ended));
          REQUIRE (cudaEventSynchronize (ended));
          REQUIRE (cudaEventElapsedTime (&milliseconds, began, ended));
          best = std::min (best, milliseconds);
        }
      printf ("%g\n", best / 1e3);
    }
}
