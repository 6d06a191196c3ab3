/* The kernel dialect in OpenCL C 1.2. The host defines HAVE_WARPS on NVIDIA's platform. */
#pragma once

typedef uchar u8;
typedef char i8;
typedef ushort u16;
typedef short i16;
typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;

#define ON_OPENCL 1
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAVE_DOUBLE 1
#endif

#define ENTRY __kernel
#define INLINE static inline __attribute__ ((always_inline))
#define GLOBAL __global
#define RESTRICT restrict
#define LOCAL __local
#define LOCAL_POINTER __local
#define UNROLL _Pragma ("unroll")

#define GROUP_SIZE(threads) __attribute__ ((reqd_work_group_size (threads, 1, 1)))
#define GROUP_ID(axis, index) ((int) get_group_id (index))
#define GROUP_COUNT(axis, index) ((int) get_num_groups (index))
#define GLOBAL_ID(axis, index) ((int) get_global_id (index))
#define THREAD ((int) get_local_id (0))
#define BARRIER() barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define AWAIT_EARLIER_LAUNCH()

#define sqrtf sqrt
#define fabsf fabs
#define fminf fmin
#define fmaxf fmax
#define fmaf fma
#define floorf floor
#define ceilf ceil
#define rintf rint
#define expf exp
#define logf log
#define sinf sin
#define cosf cos
#define tanhf tanh
#define copysignf copysign
#define make_float2(a, b) ((float2) (a, b))
#define make_float4(a, b, c, d) ((float4) (a, b, c, d))
#define make_uint4(a, b, c, d) ((uint4) (a, b, c, d))

#define float_bits(value) as_uint (value)
#define bits_float(bits) as_float ((u32) (bits))
#define fast_rsqrt(value) native_rsqrt (value)
#define fast_divide(a, b) native_divide (a, b)
#define fast_exp(value) native_exp (value)
#define fast_sin(value) native_sin (value)
#define count_bits(bits) ((int) popcount ((u32) (bits)))
#ifdef HAVE_WARPS
#define PREFETCH(pointer) __asm__ volatile("prefetch.global.L2 [%0];" : : "l"((u64) (pointer)))
#else
#define PREFETCH(pointer)
#endif

#define ATOMIC_ADD(pointer, value) atomic_add (pointer, value)
#define ATOMIC_OR(pointer, value) atomic_or (pointer, value)
#define ATOMIC_MIN(pointer, value) atomic_min (pointer, value)
#define ATOMIC_MAX(pointer, value) atomic_max (pointer, value)
#define ATOMIC_EXCHANGE(pointer, value) atomic_xchg (pointer, value)

#ifdef HAVE_WARPS
#define WARP_SHUFFLE(name, mode, limit)                                                            \
  INLINE u32 name (u32 bits, int which)                                                            \
  {                                                                                                \
    u32 result;                                                                                    \
    __asm__ volatile("shfl.sync." mode ".b32 %0, %1, %2, " limit ", 0xffffffff;"                   \
                     : "=r"(result)                                                                \
                     : "r"(bits), "r"(which));                                                     \
    return result;                                                                                 \
  }

WARP_SHUFFLE (warp_up, "up", "0")
WARP_SHUFFLE (warp_down, "down", "31")
WARP_SHUFFLE (warp_xor, "bfly", "31")
WARP_SHUFFLE (warp_from, "idx", "31")

INLINE u32
warp_ballot (int condition)
{
  u32 result;
  __asm__ volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                   : "=r"(result)
                   : "r"(condition));
  return result;
}
#endif
