/* The kernel dialect in CUDA. */
#pragma once

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned int u32;
typedef int i32;
typedef unsigned long long u64;
typedef long long i64;

#define ON_CUDA 1
#define HAVE_DOUBLE 1
#define HAVE_WARPS 1

#define ENTRY extern "C" __global__
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define RESTRICT __restrict__
#define LOCAL __shared__
#define LOCAL_POINTER
#define UNROLL _Pragma ("unroll")

#define GROUP_SIZE(threads) __launch_bounds__ (threads)
#define GROUP_ID(axis, index) ((int) blockIdx.axis)
#define GROUP_COUNT(axis, index) ((int) gridDim.axis)
#define GLOBAL_ID(axis, index) ((int) (blockIdx.axis * blockDim.axis + threadIdx.axis))
#define THREAD ((int) threadIdx.x)
#define BARRIER() __syncthreads ()

/* Lets a kernel be set up while the one before it still runs, which hides the gap between them. */
#if __CUDA_ARCH__ >= 900
#define AWAIT_EARLIER_LAUNCH()                                                                     \
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory")
#else
#define AWAIT_EARLIER_LAUNCH()
#endif

#define float_bits(value) __float_as_uint (value)
#define bits_float(bits) __uint_as_float (bits)
#define fast_rsqrt(value) rsqrtf (value)
#define fast_divide(a, b) __fdividef (a, b)
#define fast_exp(value) __expf (value)
#define fast_sin(value) __sinf (value)
#define count_bits(bits) __popc (bits)
/* Asks for the memory at @pointer to be in the cache soon. */
#define PREFETCH(pointer) asm volatile("prefetch.global.L2 [%0];" : : "l"(pointer))

/* On int and u32; each gives the old value. */
#define ATOMIC_ADD(pointer, value) atomicAdd (pointer, value)
#define ATOMIC_OR(pointer, value) atomicOr (pointer, value)
#define ATOMIC_MIN(pointer, value) atomicMin (pointer, value)
#define ATOMIC_MAX(pointer, value) atomicMax (pointer, value)
#define ATOMIC_EXCHANGE(pointer, value) atomicExch (pointer, value)

/* On the 32 bits of each thread of a whole warp. */
#define warp_up(bits, delta) __shfl_up_sync (~0u, (u32) (bits), delta)
#define warp_down(bits, delta) __shfl_down_sync (~0u, (u32) (bits), delta)
#define warp_xor(bits, mask) __shfl_xor_sync (~0u, (u32) (bits), mask)
#define warp_from(bits, lane) __shfl_sync (~0u, (u32) (bits), lane)
#define warp_ballot(condition) __ballot_sync (~0u, condition)
