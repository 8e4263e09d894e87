#pragma once

#include <array>
#include <string_view>

#include "venn/core/bytes.h"
#include "venn/core/memory.h"

namespace venn {

// A value of a large hash. A short one lies in the cell. A longer one is a counted allocation, so
// that copying a leaf copies no text.
class TextCell {
 public:
  // The caller holds one reference.
  static TextCell make(std::string_view text) {
    TextCell cell{};
    if (text.size() <= cell.bytes_.size()) {
      cell.size_ = static_cast<uint8_t>(text.size());
      text.copy(cell.bytes_.data(), text.size());
      return cell;
    }
    void* const block = reallocate(nullptr, sizeof(Holders) + text.size());
    store<Holders>(block, 1);
    copy_bytes(static_cast<char*>(block) + sizeof(Holders), text);
    store(cell.bytes_.data(), block);
    store(cell.bytes_.data() + sizeof(void*), static_cast<uint32_t>(text.size()));
    cell.size_ = kApart;
    return cell;
  }

  // A short one lasts only while this cell stays where it is.
  std::string_view text() const {
    if (size_ != kApart) return {bytes_.data(), size_};
    return {block() + sizeof(Holders), load<uint32_t>(bytes_.data() + sizeof(void*))};
  }
  // Beside the cell itself.
  size_t memory_usage() const { return size_ == kApart ? sizeof(Holders) + text().size() : 0; }

  void retain() const {
    if (size_ == kApart) store<Holders>(block(), load<Holders>(block()) + 1);
  }
  void release() const {
    if (size_ != kApart) return;
    const Holders left = load<Holders>(block()) - 1;
    left == 0 ? deallocate(block()) : store(block(), left);
  }

 private:
  using Holders = uint32_t;
  static constexpr uint8_t kApart = 255;

  char* block() const { return static_cast<char*>(load<void*>(bytes_.data())); }

  std::array<char, 15> bytes_;
  uint8_t size_;
};

}  // namespace venn
