/* For hot loops on the host that are no kernels. */
#pragma once

/* Builds a function for AVX2 too, and chooses at load time. Neither form fuses a product with a
 * sum, so every machine gets the same bits. The sanitizers are not yet running when the choice is
 * made. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)                    \
    && !defined(__SANITIZE_ADDRESS__)
#define LB_VECTORIZED __attribute__ ((target_clones ("avx2", "default")))
#else
#define LB_VECTORIZED
#endif

/* Stands before a short loop, which GCC would otherwise unroll before it could vectorise it. */
#define LB_VECTOR_LOOP _Pragma ("GCC unroll 1")
