#pragma once

#include "venn/core/strings/segment_pass.h"

namespace venn {

// The loops over a segment that gain from a newer processor, compiled for one instruction set.
struct SegmentKernels {
  // A kernel may write this many members past the end of its result.
  static constexpr size_t kSlack = 8;

  // These return their result's size. Lists the members in `slots`, each with its tag after
  // `prefix` for a hash.
  size_t (*unpack_slots)(const SegmentPass& pass, std::span<const uint32_t> slots, uint64_t prefix,
                         Stored* out);
  // Finds the ascending candidates whose `known_bits` agree with a slot's tag.
  size_t (*match_tags)(const SegmentPass& pass, std::span<const Stored> candidates,
                       unsigned known_bits, TagMatch* out);
  // Moves to the front the matches whose candidate is really in the segment.
  size_t (*confirm_matches)(const StringSegment& segment, const Stored* candidates,
                            std::span<TagMatch> matches, const Hasher& hasher);
};

// Those for the same instruction set as `vector_kernels()`.
const SegmentKernels& segment_kernels();

}  // namespace venn
