#include "venn/core/strings/segment_kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "venn/core/bytes.h"
#include "venn/core/vectors/kernels.h"
#include "venn/core/vectors/targets.h"

#define HWY_TARGET_INCLUDE "venn/core/strings/string_loops.h"
#include <hwy/foreach_target.h>
#include HWY_TARGET_INCLUDE

namespace venn {

const SegmentKernels& segment_kernels() {
#ifdef __x86_64__
  if (vector_kernels().target == HWY_AVX2) return N_AVX2::kSegmentKernels;
  if (vector_kernels().target == HWY_SSE4) return N_SSE4::kSegmentKernels;
#endif
  return HWY_STATIC_DISPATCH(kSegmentKernels);
}

}  // namespace venn
