#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "venn/core/chunked_array.h"
#include "venn/core/memory.h"

namespace venn {

// Orders members in bounded steps: `add` each, `step` until it returns false, then take `size`
// of them from `next`. It copies what it keeps, and keeps no more than `offset + count` members.
class Sorter {
 public:
  // Compared field by field. No text comes before any text. A score is never NaN.
  struct Item {
    double score = 0;
    std::optional<std::string_view> text;
    std::string_view member;
  };

  struct Options {
    bool descends = false;
    size_t offset = 0;
    size_t count = SIZE_MAX;
  };

  explicit Sorter(const Options& options);

  void add(const Item& item);
  bool step();
  size_t size() const { return kept_.size() - std::min(kept_.size(), options_.offset); }
  // The item that another must precede to be kept, once there is one. Only before the first step.
  std::optional<Item> item_to_beat();
  // The views last as long as the sorter.
  Item next_item();
  std::string_view next() { return next_item().member; }

 private:
  struct Kept {
    Item item() const;

    double score;
    char* bytes;  // the member, then the text
    size_t room;
    uint32_t member_size;
    uint32_t text_size;  // or kNoText
  };

  // What is left of a sorted run.
  struct Run {
    const Kept* next;
    const Kept* end;
  };

  bool precedes(const Item& left, const Item& right) const;
  bool precedes(const Kept& left, const Kept& right) const;
  auto run_order() const;
  void copy_into(Kept& kept, const Item& item);
  char* allocate(size_t bytes);
  void raise(size_t index);
  void lower_top();

  Options options_;
  size_t most_kept_;
  // With a limit, this is a heap until the first step, and its top is the member to drop next.
  ChunkedArray<Kept> kept_;
  std::vector<Buffer<char>> blocks_;
  size_t block_used_ = 0;
  std::vector<Run> runs_;  // a heap, whose top has the next member
  size_t sorted_ = 0;
  size_t skipped_ = 0;
};

}  // namespace venn
