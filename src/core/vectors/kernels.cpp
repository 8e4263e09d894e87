#include "venn/core/vectors/kernels.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "venn/core/bytes.h"
#include "venn/core/strings/segment_pass.h"

// Highway's library is not linked (cmake/Dependencies.cmake says why), so this file does without
// its assertions and asks the compiler about the processor.
#define HWY_IS_DEBUG_BUILD 0
#ifdef __x86_64__
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3 | HWY_AVX3_DL)
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C

#define HWY_TARGET_INCLUDE "venn/core/vectors/each_target.h"
#include <hwy/foreach_target.h>
#include HWY_TARGET_INCLUDE

namespace venn {

std::vector<const VectorKernels*> supported_vector_kernels() {
  std::vector<const VectorKernels*> supported;
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma"))
    supported.push_back(N_AVX2::kernels());
  if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt"))
    supported.push_back(N_SSE4::kernels());
#endif
  supported.push_back(HWY_STATIC_DISPATCH(kernels)());
  return supported;
}

}  // namespace venn
