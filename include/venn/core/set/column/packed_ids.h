#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "venn/core/ids/id.h"
#include "venn/core/memory.h"

namespace venn {

// A few hundred ascending ids. Each is kept as its low 2, 4 or 8 bytes: the rest are the same in
// all of them.
class PackedIds {
 public:
  PackedIds() = default;
  PackedIds(const PackedIds& other);
  PackedIds& operator=(PackedIds&&) = default;

  size_t size() const { return size_; }
  size_t memory_usage() const { return lows_.bytes(); }
  // These three need an id. An id is the base plus its low bytes.
  uint64_t first() const { return first_; }
  uint64_t last() const { return last_; }
  uint64_t base() const { return width_ == 8 ? 0 : first_ >> (8 * width_) << (8 * width_); }

  // Calls `use` with the low bytes, as a span of uint16_t, uint32_t or uint64_t.
  template <typename Use>
  auto with_lows(const Use& use) const {
    if (width_ == 2) return use(lows<uint16_t>());
    return width_ == 4 ? use(lows<uint32_t>()) : use(lows<uint64_t>());
  }

  uint64_t operator[](size_t index) const {
    return base() | with_lows([&](auto all) { return uint64_t{all[index]}; });
  }

  // Where evenly spread ids would put this one.
  size_t guess(uint64_t id) const {
    if (id <= first_ || id >= last_) return id <= first_ ? 0 : size_ - 1U;
    const auto share = static_cast<float>(id - first_) / static_cast<float>(last_ - first_);
    return static_cast<uint32_t>(share * static_cast<float>(size_ - 1));
  }
  const void* address_of(size_t index) const { return lows_.data() + (index * width_); }

  size_t count_below(uint64_t id) const {
    if (size_ == 0 || id <= first_) return 0;
    if (id > last_) return size_;
    return with_lows([&]<typename Low>(std::span<const Low> all) {
      constexpr size_t kReach = 16;
      const auto low = static_cast<Low>(id);
      const size_t likely = guess(id);
      size_t start = likely - std::min(likely, kReach);
      size_t end = std::min(likely + kReach, all.size());
      if (all[start] > low) start = 0;
      if (all[end - 1] < low) end = all.size();
      return start + venn::count_below(all.subspan(start, end - start), low);
    });
  }

  void insert(size_t index, uint64_t id);
  void erase(size_t index);
  // Moves the ids from `index` on to the end of another list, which has only lower ones.
  void move_tail(size_t index, PackedIds& to);

 private:
  template <typename Low>
  std::span<const Low> lows() const {
    return {reinterpret_cast<const Low*>(lows_.data()), size_};
  }
  void repack(size_t count, uint64_t least, uint64_t greatest);

  Buffer<char> lows_;
  uint64_t first_ = 0;
  uint64_t last_ = 0;
  uint16_t size_ = 0;
  uint8_t width_ = 2;
};

}  // namespace venn
