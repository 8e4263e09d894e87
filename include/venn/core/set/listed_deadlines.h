#pragma once

#include <cstdint>
#include <string_view>

#include "venn/core/set/deadline_tree.h"
#include "venn/core/set/value.h"

namespace venn {

// The deadlines of a listpack of either kind. While some member has one, the payload ends with six
// bytes for each member, in their order. Zero stands for none.
class ListedDeadlines {
 public:
  // A listpack's count must be exact, since it says where these begin.
  static constexpr size_t kMostInASet = 254;

  explicit ListedDeadlines(const Value& value) {
    if (!value.is_timed_listpack()) [[likely]]
      return;
    const std::string_view payload = value.payload();
    const size_t count =
        value.is_set() ? load<uint8_t>(payload.data()) : load<uint16_t>(payload.data());
    bytes_ = payload.substr(payload.size() - (count * kWidth));
  }

  // The payload without them.
  static std::string_view listing_of(const Value& value) {
    const std::string_view payload = value.payload();
    return {payload.data(), payload.size() - ListedDeadlines(value).bytes_.size()};
  }

  size_t size() const { return bytes_.size() / kWidth; }
  // kForever stands for none, in these and below.
  int64_t operator[](size_t index) const {
    const char* const at = &bytes_[index * kWidth];
    const int64_t stored = int64_t{load<uint32_t>(at)} | (int64_t{load<uint16_t>(at + 4)} << 32);
    return stored == 0 ? kForever : stored;
  }
  int64_t earliest() const;
  int64_t latest() const;
  size_t count() const;  // of the members that have one

  // False if that is what the member had. The listpack has `members` in all.
  static bool set(Value::Ptr& value, size_t members, size_t index, int64_t deadline);
  static void drop(Value::Ptr& value);

  // For a listpack that has any. The first follows the addition of a last member. The second comes
  // before the removal of one, and leaves the value unfit for use until its count is corrected.
  static void add_place(Value::Ptr& value);
  static void remove_place(Value::Ptr& value, size_t index);

 private:
  static constexpr size_t kWidth = 6;

  std::string_view bytes_;
};

}  // namespace venn
