// Prints the GPU's copy bandwidth: bytes read plus bytes written in a second, at best.
#include <algorithm>
#include <cstdio>

int
main ()
{
  const size_t size = size_t (1) << 29;
  const int copies = 10;
  char *from, *to;
  cudaEvent_t began, ended;
  cudaMalloc (&from, size);
  cudaMalloc (&to, size);
  cudaMemset (from, 0x5a, size);
  cudaEventCreate (&began);
  cudaEventCreate (&ended);

  float best = 1e9f;
  for (int round = 0; round < 5; round++)
    {
      cudaEventRecord (began);
      for (int i = 0; i < copies; i++)
        cudaMemcpyAsync (to, from, size, cudaMemcpyDeviceToDevice);
      cudaEventRecord (ended);
      cudaEventSynchronize (ended);
      float milliseconds = best;
      cudaEventElapsedTime (&milliseconds, began, ended);
      best = std::min (best, milliseconds);
    }

  cudaError_t status = cudaGetLastError ();
  if (status != cudaSuccess)
    return fprintf (stderr, "copy: %s\n", cudaGetErrorString (status)), 1;
  printf ("%.0f\n", 2.0 * size * copies / (best * 1e-3));
}
