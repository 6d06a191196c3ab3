#ifdef __AVX2__
#include <immintrin.h>

/* In each 128-bit lane, spreads four pixels over four words. */
#define SPREAD _mm_setr_epi8 (0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1)
#endif

/* The vector forms read up to 16 bytes past their pixels. */
#define OVERREACH 6

#ifdef __AVX512BW__
#define BLOCK 64

INLINE void
classify_block (const u8 *pixels, const u32 *table, u8 *mask)
{
  __m512i quarters = _mm512_setr_epi32 (0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
  u64 bits = 0;
  UNROLL
  for (int part = 0; part < 4; part++)
    {
      __m512i bytes = _mm512_permutexvar_epi32 (quarters, _mm512_loadu_si512 (pixels + 48 * part));
      __m512i colors = _mm512_shuffle_epi8 (bytes, _mm512_broadcast_i32x4 (SPREAD));
      __m512i words = _mm512_i32gather_epi32 (_mm512_srli_epi32 (colors, 5), table, 4);
      __m512i wanted = _mm512_rolv_epi32 (_mm512_set1_epi32 (1), colors);
      bits |= (u64) _mm512_test_epi32_mask (words, wanted) << 16 * part;
    }
  _mm512_storeu_si512 (mask, _mm512_movm_epi8 (bits));
}

#elif defined(__AVX2__)
#define BLOCK 32

INLINE void
classify_block (const u8 *pixels, const u32 *table, u8 *mask)
{
  __m256i halves = _mm256_setr_epi32 (0, 1, 2, 0, 3, 4, 5, 0), found[4];
  UNROLL
  for (int part = 0; part < 4; part++)
    {
      __m256i bytes = _mm256_loadu_si256 ((const __m256i *) (pixels + 24 * part));
      __m256i colors = _mm256_shuffle_epi8 (_mm256_permutevar8x32_epi32 (bytes, halves),
                                            _mm256_broadcastsi128_si256 (SPREAD));
      __m256i words =
          _mm256_i32gather_epi32 ((const int *) table, _mm256_srli_epi32 (colors, 5), 4);
      __m256i to_sign = _mm256_andnot_si256 (colors, _mm256_set1_epi32 (31));
      found[part] = _mm256_srai_epi32 (_mm256_sllv_epi32 (words, to_sign), 31);
    }
  __m256i packed = _mm256_packs_epi16 (_mm256_packs_epi32 (found[0], found[1]),
                                       _mm256_packs_epi32 (found[2], found[3]));
  __m256i in_order = _mm256_setr_epi32 (0, 4, 1, 5, 2, 6, 3, 7);
  _mm256_storeu_si256 ((__m256i *) mask, _mm256_permutevar8x32_epi32 (packed, in_order));
}
#endif

TASK_KERNEL (classify, ClassifyParams, IN (u8, pixels), IN (u32, table), OUT (u8, mask))
{
  size_t i = (size_t) x * CLASSIFY_TASK, end = min (i + CLASSIFY_TASK, (size_t) p.pixels);
#ifdef BLOCK
  for (; i + BLOCK <= end && i + BLOCK + OVERREACH <= (size_t) p.pixels; i += BLOCK)
    classify_block (pixels + 3 * i, table, mask + i);
#endif
  for (; i < end; i++)
    mask[i] = look_up (table, pixels[3 * i] | pixels[3 * i + 1] << 8 | pixels[3 * i + 2] << 16);
}
