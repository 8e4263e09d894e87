#include "venn/core/algebra/container_pairs.h"

#include "venn/core/algebra/run_pairs.h"
#include "venn/core/algebra/sorted_pairs.h"

namespace venn {
namespace {

using Form = Container::Form;

// Past this ratio of sizes, searching the longer array beats reading it in vectors.
constexpr size_t kSearchedSkew = 32;
// Up to this many ids, testing their bits beats making a bitmap of them.
constexpr size_t kFewInRuns = 1024;

VectorKernels::BitmapOperation bitmap_operation(Operator op) {
  const VectorKernels& kernels = vector_kernels();
  if (op == Operator::kIntersection) return kernels.and_bitmaps;
  if (op == Operator::kUnion) return kernels.or_bitmaps;
  return op == Operator::kDifference ? kernels.and_not_bitmaps : kernels.xor_bitmaps;
}

Container combine_as_bitmaps(Operator op, const Container& left, const Container& right,
                             Arena& arena) {
  const uint64_t* const a = left.in_form(Form::kBitmap, arena).bitmap();
  const uint64_t* const b = right.in_form(Form::kBitmap, arena).bitmap();
  // A bitmap that was made just for this can take the result.
  auto* out = const_cast<uint64_t*>(left.is_bitmap() ? b : a);
  if (left.is_bitmap() && right.is_bitmap()) out = arena.take<uint64_t>(kBitmapWords);
  return Container::of_bitmap(left.start, out, bitmap_operation(op)(a, b, out));
}

uint16_t* combine_arrays(Operator op, Lows left, Lows right, uint16_t* out) {
  VectorKernels::Progress done;
  if (op != Operator::kSymmetricDifference &&
      !sorted::is_skewed(left.size(), right.size(), kSearchedSkew)) {
    done = op == Operator::kUnion
               ? vector_kernels().unite_arrays(left, right, out)
               : vector_kernels().filter_by_array(left, right, keeps_shared(op), out);
  }
  return sorted::combine(op, left.subspan(done.left), right.subspan(done.right),
                         out + done.written);
}

// For a result that is an array: of two arrays, or a part of the left one.
Container combine_into_array(Operator op, const Container& left, const Container& right,
                             Arena& arena) {
  const size_t most = size_t{left.size} + (keeps_right_only(op) ? right.size : 0);
  auto* const out = arena.take<uint16_t>(most + VectorKernels::kSlack);
  const uint16_t* end = out;
  if (right.is_array()) {
    end = combine_arrays(op, left.array(), right.array(), out);
  } else if (right.is_runs()) {
    end = filter_by_runs(left.array(), right.runs(), keeps_shared(op), out);
  } else {
    end += vector_kernels().filter_by_bitmap(left.array(), right.bitmap(), keeps_shared(op), out);
  }
  return Container::of_array(left.start, arena.trim<uint16_t>(out, end));
}

}  // namespace

Container combine_containers(Operator op, const Container& left, const Container& right,
                             Arena& arena) {
  if (op == Operator::kUnion && (left.is_full() || right.is_full()))
    return left.is_full() ? left : right;
  if (op == Operator::kIntersection && (left.is_full() || right.is_full()))
    return left.is_full() ? right : left;

  if (left.is_array() && !keeps_right_only(op)) return combine_into_array(op, left, right, arena);
  if (right.is_array() && op == Operator::kIntersection) {
    // NOLINTNEXTLINE(readability-suspicious-call-argument): an intersection has no sides
    return combine_into_array(op, right, left, arena);
  }
  // Strings that came together have consecutive numbers, so a small set is often a few short runs.
  if (left.is_runs() && left.size <= kFewInRuns && right.is_bitmap() && !keeps_right_only(op))
    return combine_into_array(op, left.in_form(Form::kArray, arena), right, arena);
  if (left.bytes() + right.bytes() > kMaxContainerBytes)
    return combine_as_bitmaps(op, left, right, arena);
  if (left.is_array() && right.is_array()) return combine_into_array(op, left, right, arena);
  return combine_runs(op, left, right, arena);
}

size_t count_shared(const Container& left, const Container& right, Arena& arena) {
  if (left.is_bitmap() && right.is_bitmap())
    return vector_kernels().count_shared_bits(left.bitmap(), right.bitmap());
  if (left.is_array() && right.is_bitmap())
    return vector_kernels().count_in_bitmap(left.array(), right.bitmap());
  if (left.is_bitmap() && right.is_array())
    return vector_kernels().count_in_bitmap(right.array(), left.bitmap());
  if (left.is_runs() && right.is_runs()) return count_shared_by_runs(left.runs(), right.runs());
  if (left.is_array() && right.is_array() &&
      !sorted::is_skewed(left.size, right.size, kSearchedSkew)) {
    const bool is_left_fewer = left.size < right.size;
    return vector_kernels().count_shared_values((is_left_fewer ? left : right).array(),
                                                (is_left_fewer ? right : left).array());
  }
  return combine_containers(Operator::kIntersection, left, right, arena).size;
}

}  // namespace venn
