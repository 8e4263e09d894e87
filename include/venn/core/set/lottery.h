#pragma once

#include <vector>

#include "venn/core/set/set.h"

namespace venn {

// Draws distinct members of an unchanging set. Every ordered outcome is equally likely, so the
// first one drawn can fairly take the first prize.
class Lottery {
 public:
  // `count` is how many will be drawn: at most the set's size.
  Lottery(SetView set, size_t count, Random& random);

  // Does a bounded part of the work that must precede the draws. Call it until it returns true.
  bool prepare_some();
  Member draw();

 private:
  SetView set_;
  Random& random_;
  // A draw of much of the set shuffles a list of it. A smaller one redraws its rare repeats.
  bool shuffles_;
  uint64_t cursor_ = 0;
  std::vector<Member> remaining_;
  IdTable drawn_numbers_;
  IdTable drawn_texts_;
};

}  // namespace venn
