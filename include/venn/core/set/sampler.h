#pragma once

#include "venn/core/chunked_array.h"
#include "venn/core/set/set.h"

namespace venn {

// Draws distinct members of an unchanging set. Every ordered outcome is equally likely, so the
// first one drawn can fairly take the first prize. It takes at most 32 bytes for each draw.
class Sampler {
 public:
  // `count` is how many will be drawn: at most the set's size.
  Sampler(SetView set, size_t count, Random& random);

  // Does a bounded part of the work that must precede the draws. Call it until it returns true.
  bool prepare_some();
  Member draw();

 private:
  bool select_some();
  bool clear_some();
  bool note_if_new(Member member);

  SetView set_;
  Random& random_;
  size_t count_;
  // A draw of much of the set selects the winners in one scan, and then shuffles them. A smaller
  // one picks them, and redraws its rare repeats.
  bool selects_;

  ChunkedArray<Member> winners_;  // those not yet drawn
  uint64_t cursor_ = 0;
  size_t unscanned_;

  ChunkedArray<Member> drawn_;  // a hash table that is never more than half full
  uint64_t multiplier_;
};

}  // namespace venn
