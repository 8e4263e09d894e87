#pragma once

#include <cstdint>
#include <string_view>

#include "venn/core/text.h"

namespace venn {

// A member as a set stores it: an integer, or a view of text that lasts until the set changes.
class Member {
 public:
  explicit Member(int64_t number) : number_(number) {}
  explicit Member(std::string_view text)
      : text_(text.data()), number_(static_cast<int64_t>(text.size())) {}

  template <typename Use>
  void with_text(Use&& use) const {
    use(text_ == nullptr ? Decimal(number_).text()
                         : std::string_view(text_, static_cast<size_t>(number_)));
  }

  // Tells members of one unchanged set apart: integers by value, texts by address.
  bool is_number() const { return text_ == nullptr; }
  uint64_t identity() const {
    return is_number() ? static_cast<uint64_t>(number_) : reinterpret_cast<uintptr_t>(text_);
  }

 private:
  const char* text_ = nullptr;
  int64_t number_;  // or the text's length
};

}  // namespace venn
