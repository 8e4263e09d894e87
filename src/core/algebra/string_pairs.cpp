#include "venn/core/algebra/string_pairs.h"

#include <array>

#include "venn/core/strings/segment_kernels.h"
#include "venn/core/strings/segment_pass.h"

namespace venn {
namespace {

constexpr size_t kMatchedTogether = 2048;

// Like the kernel `match_tags`, for too few candidates to repay a pass over the whole index.
size_t search_tags(const StringSegment& segment, std::span<const Stored> candidates,
                   unsigned known_bits, TagMatch* out) {
  const TagKeys keys(segment, known_bits);
  for (const Stored& each : candidates) segment.prefetch_slot(each.hash);
  size_t count = 0;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const uint32_t key = keys.of_hash(candidates[i].hash);
    const uint32_t slot = keys.slot_for(key);
    out[count] = {static_cast<uint32_t>(i), slot};
    count += static_cast<size_t>(keys.of_slot(slot) == key && slot != StringSegment::Index::kEmpty);
  }
  for (const TagMatch match : std::span(out, count)) prefetch(segment.record(match.slot));
  return count;
}

// Separate passes, so that none waits for memory or branches on whether a member is present.
std::span<TagMatch> find_present(const SegmentPass& pass, const StringBlock& group, TagMatch* out) {
  const SegmentKernels& kernels = segment_kernels();
  const bool are_many = group.size() >= std::max<size_t>(pass.segment.size() / 5, 64);
  const size_t likely = are_many ? kernels.match_tags(pass, group.members, group.known_bits, out)
                                 : search_tags(pass.segment, group.members, group.known_bits, out);
  return {out, kernels.confirm_matches(pass.segment, group.members.data(), {out, likely},
                                       *group.hasher)};
}

Stored* copy_present(std::span<const Stored> group, std::span<const TagMatch> found, Stored* out) {
  for (const TagMatch match : found) *out++ = group[match.candidate];
  return out;
}

Stored* copy_absent(std::span<const Stored> group, std::span<const TagMatch> found, Stored* out) {
  if (found.empty()) return std::ranges::copy(group, out).out;
  std::array<uint8_t, kMatchedTogether> is_absent;
  std::fill_n(is_absent.begin(), group.size(), 1);
  for (const TagMatch match : found) is_absent[match.candidate] = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < group.size(); ++i) {
    *out = group[i];
    out += is_absent[i];
  }
  return out;
}

// Merges two blocks by the bits of their hashes that both know.
template <Operator kOperator>
class StringMerge {
 public:
  StringMerge(const StringBlock& left, const StringBlock& right, Stored* out)
      : left_(left.members),
        right_(right.members),
        known_(left.known_mask() & right.known_mask()),
        hasher_(*left.hasher),
        out_(out) {}

  Stored* run() {
    while (!left_.empty() && !right_.empty()) {
      if (!merge_group()) merge_by_whole_hashes();
    }
    if (keeps_left_only(kOperator)) out_ = std::ranges::copy(left_, out_).out;
    if (keeps_right_only(kOperator)) out_ = std::ranges::copy(right_, out_).out;
    return out_;
  }

 private:
  // Takes members with equal bits for equal, and so has no branch to mispredict. If a pair of them
  // then turns out to differ, it goes back to that pair and returns false.
  bool merge_group() {
    constexpr size_t kSteps = 32;
    struct Place {
      const Stored* left;
      const Stored* right;
      Stored* out;
    };
    std::array<Place, kSteps> ties;
    size_t tie_count = 0;
    Place at{left_.data(), right_.data(), out_};
    const uint64_t known = known_;
    for (size_t steps = std::min({left_.size(), right_.size(), kSteps}); steps > 0; --steps) {
      const uint64_t left_bits = at.left->hash & known;
      const uint64_t right_bits = at.right->hash & known;
      const bool takes_left = left_bits <= right_bits;
      const bool takes_right = right_bits <= left_bits;
      ties[tie_count] = at;
      tie_count += static_cast<size_t>(left_bits == right_bits);
      // By a mask, because compilers turn the choice into a branch.
      const auto left_address = std::bit_cast<uintptr_t>(at.left);
      const uintptr_t to_right = std::bit_cast<uintptr_t>(at.right) - left_address;
      *at.out =
          *std::bit_cast<const Stored*>(left_address + (to_right & (uintptr_t{takes_left} - 1)));
      at.out += static_cast<size_t>(kOperator == Operator::kUnion ||
                                    keeps(kOperator, takes_left, takes_right));
      at.left += static_cast<size_t>(takes_left);
      at.right += static_cast<size_t>(takes_right);
    }
    size_t checked = 0;
    while (checked < tie_count &&
           record::same(ties[checked].left->record, ties[checked].right->record))
      ++checked;
    if (checked < tie_count) at = ties[checked];
    left_ = left_.subspan(static_cast<size_t>(at.left - left_.data()));
    right_ = right_.subspan(static_cast<size_t>(at.right - right_.data()));
    out_ = at.out;
    return checked == tie_count;
  }

  // The two first members differ.
  void merge_by_whole_hashes() {
    const bool takes_left = record::hashed(left_.front().record, hasher_) <
                            record::hashed(right_.front().record, hasher_);
    std::span<const Stored>& taken = takes_left ? left_ : right_;
    if (keeps(kOperator, takes_left, !takes_left)) *out_++ = taken.front();
    taken = taken.subspan(1);
  }

  std::span<const Stored> left_;
  std::span<const Stored> right_;
  uint64_t known_;
  const Hasher& hasher_;
  Stored* out_;
};

}  // namespace

Stored* filter_scattered(StringBlock& candidates, const StringTable& table, bool keeps_present,
                         Stored* out) {
  constexpr size_t kOverlapped = 32;
  candidates.complete_hashes();
  for (size_t first = 0; first < candidates.size(); first += kOverlapped) {
    const auto group =
        candidates.members.subspan(first, std::min(kOverlapped, candidates.size() - first));
    std::array<const StringSegment*, kOverlapped> homes;
    for (size_t i = 0; i < group.size(); ++i) prefetch(homes[i] = &table.segment(group[i].hash));
    for (size_t i = 0; i < group.size(); ++i) homes[i]->prefetch_slot(group[i].hash);
    for (size_t i = 0; i < group.size(); ++i) homes[i]->prefetch_record(group[i].hash, false);
    for (size_t i = 0; i < group.size(); ++i) {
      const bool is_present = homes[i]->contains({group[i].hash, group[i].text()});
      *out = group[i];
      out += static_cast<size_t>(is_present == keeps_present);
    }
  }
  return out;
}

Stored* filter_by_segments(StringBlock candidates, const StringTable& table, bool keeps_present,
                           Stored* out) {
  std::array<TagMatch, kMatchedTogether> matches;
  while (!candidates.empty()) {
    const uint64_t first = candidates.members.front().hash;
    const StringSegment& segment = table.segment(first);
    if (candidates.known_bits + TagKeys::kMostUnknownBits < segment.depth() + 16) {
      candidates.complete_hashes();
      continue;
    }
    const uint64_t last = first | range_mask(segment.depth());
    const auto leading = candidates.members.first(std::min(candidates.size(), kMatchedTogether));
    StringBlock group = candidates;
    group.members = {leading.begin(), std::ranges::upper_bound(leading, last, {}, &Stored::hash)};
    candidates.members = candidates.members.subspan(group.size());

    const auto found = find_present({segment, table.segment(last + 1)}, group, matches.data());
    out = (keeps_present ? copy_present : copy_absent)(group.members, found, out);
  }
  return out;
}

Stored* merge_strings(Operator op, const StringBlock& left, const StringBlock& right, Stored* out) {
  using enum Operator;
  if (op == kUnion) return StringMerge<kUnion>(left, right, out).run();
  if (op == kIntersection) return StringMerge<kIntersection>(left, right, out).run();
  if (op == kDifference) return StringMerge<kDifference>(left, right, out).run();
  return StringMerge<kSymmetricDifference>(left, right, out).run();
}

}  // namespace venn
