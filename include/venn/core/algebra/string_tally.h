#pragma once

#include <span>
#include <vector>

#include "venn/core/algebra/quorum.h"
#include "venn/core/algebra/string_kernels.h"

namespace venn {

// Counts how many of some tables hold each string, a window of hash space at a time. A table that
// is too small to be worth a visit for every window is first dealt into a pile for each.
class StringTally {
 public:
  struct Counted {
    Stored member;
    size_t count;
  };

  // There must be a table, and no empty one.
  explicit StringTally(std::span<const StringTable* const> tables);

  // Moves to the next batch, which may be empty. False at the end.
  bool step();

  // In no order.
  std::span<const Counted> batch() const { return counted_; }
  // The batch's members that meet the quorum. They last until the next call.
  StringBlock select(Quorum quorum);

 private:
  size_t window_of(uint64_t hash) const { return (hash >> 1) >> (63 - depth_); }
  void deal_some();
  void gather(const StringTable& table, Window window);
  void count_gathered();

  const Hasher& hasher_;
  unsigned depth_;  // of a window
  std::vector<const StringTable*> visited_;
  std::vector<const StringTable*> undealt_;
  uint64_t dealing_from_ = 0;  // in the last undealt table
  std::vector<std::vector<Stored>> piles_;
  size_t next_window_ = 0;

  StringKernels::Scratch scratch_;
  std::vector<Stored> gathered_;
  std::vector<Counted> counted_;
  // Linear probing by the bits of a hash that follow the window's. A slot has an index in
  // `counted_` plus one, so a walk of the slots is nearly in hash order.
  std::vector<uint32_t> slots_;
};

}  // namespace venn
