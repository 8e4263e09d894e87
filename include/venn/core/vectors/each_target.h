// Highway includes this once for each instruction set, so neither it nor its parts have a guard.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
#include "venn/core/vectors/array_loops.h"
#include "venn/core/vectors/bitmap_loops.h"
#include "venn/core/vectors/chacha_loops.h"
#include "venn/core/vectors/register_loops.h"
#include "venn/core/vectors/run_loops.h"
#include "venn/core/vectors/score_loops.h"
HWY_AFTER_NAMESPACE();

namespace venn::HWY_NAMESPACE {

inline const VectorKernels* kernels() {
  static const VectorKernels all = {
      .name = hwy::TargetName(HWY_TARGET),
      .target = HWY_TARGET,
      .and_bitmaps = combine_bitmaps<Logic::kAnd>,
      .or_bitmaps = combine_bitmaps<Logic::kOr>,
      .and_not_bitmaps = combine_bitmaps<Logic::kAndNot>,
      .xor_bitmaps = combine_bitmaps<Logic::kXor>,
      .count_shared_bits = count_shared_bits,
      .add_bitmap = add_bitmap,
      .add_values = add_values,
      .add_runs = add_runs,
      .tally_bitmaps = tally_bitmaps,
      .increment_counts = increment_counts,
      .decrement_counts = decrement_counts,
      .count_bits = count_bits,
      .count_bitmap_runs = count_bitmap_runs,
      .select_bit = select_bit,
      .list_bits = list_bits,
      .filter_by_bitmap = filter_by_bitmap,
      .count_in_bitmap = count_in_bitmap,
      .count_array_runs = count_array_runs,
      .count_shared_values = count_shared_values,
      .filter_by_array = filter_by_array,
      .unite_arrays = unite_arrays,
      .intersect_runs = intersect_runs,
      .unite_runs = unite_runs,
      .subtract_runs = subtract_runs,
      .filter_by_runs = filter_by_runs,
      .count_run_values = count_run_values,
      .count_shared_runs = count_shared_runs,
      .mark_in_range = mark_in_range,
      .deposit_bits = deposit_bits,
      .raise_planes = raise_planes,
      .pack_planes = pack_planes,
      .chacha_blocks = chacha_blocks,
  };
  return &all;
}

}  // namespace venn::HWY_NAMESPACE
