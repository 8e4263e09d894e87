#include "venn/core/ids/descent.h"

namespace venn {
namespace {

// Fills its room from the end.
class Descent {
 public:
  Descent(uint64_t last, std::span<uint64_t> room) : last_(last), room_(room), free_(room.size()) {}

  Ids taken() const { return room_.subspan(free_); }

  void take(Ids ids) {
    for (size_t i = count_through(ids, last_); i > 0 && free_ > 0; --i) put(ids[i - 1]);
  }

  void take(const Container& container) {
    if (container.start > last_) return;
    const uint16_t top = low_of(std::min(last_, chunk_last(container.start)));
    if (container.is_bitmap()) {
      take_bits(container, top);
    } else if (container.is_runs()) {
      take_runs(container, top);
    } else {
      const Lows lows = container.array();
      size_t left = count_passing(lows.size(), [&](size_t i) { return lows[i] <= top; });
      for (; left > 0 && free_ > 0; --left) put(container.start + lows[left - 1]);
    }
  }

 private:
  void put(uint64_t id) { room_[--free_] = id; }

  void take_bits(const Container& container, uint16_t top) {
    uint64_t wanted = UINT64_MAX >> (63 - (top % 64));
    for (size_t end = (top / 64U) + 1; end > 0 && free_ > 0; --end, wanted = UINT64_MAX) {
      const size_t word = end - 1;
      for (uint64_t bits = container.bitmap()[word] & wanted; bits != 0 && free_ > 0;) {
        const uint64_t highest = std::bit_floor(bits);
        put(container.start + (word * 64) + static_cast<uint64_t>(std::countr_zero(highest)));
        bits ^= highest;
      }
    }
  }

  void take_runs(const Container& container, uint16_t top) {
    const Runs runs = container.runs();
    size_t left = count_passing(runs.size(), [&](size_t i) { return runs[i].first <= top; });
    for (; left > 0 && free_ > 0; --left) {
      const Run run = runs[left - 1];
      for (size_t end = size_t{std::min(run.last, top)} + 1; end > run.first && free_ > 0; --end)
        put(container.start + end - 1);
    }
  }

  uint64_t last_;
  std::span<uint64_t> room_;
  size_t free_;
};

}  // namespace

Ids greatest_ids(const IdBlock& block, uint64_t last, std::span<uint64_t> room) {
  Descent descent(last, room);
  if (block.is_list()) descent.take(block.ids());
  for (size_t left = block.containers().size(); left > 0; --left)
    descent.take(block.containers()[left - 1]);
  return descent.taken();
}

}  // namespace venn
