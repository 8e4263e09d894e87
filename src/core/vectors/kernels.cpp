#include "venn/core/vectors/kernels.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "venn/core/bytes.h"
#include "venn/core/vectors/targets.h"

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
