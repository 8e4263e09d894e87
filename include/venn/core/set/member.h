#pragma once

#include <cstdint>
#include <string_view>

#include "venn/core/strings/dictionary.h"
#include "venn/core/text.h"

namespace venn {

// A member as a set stores it: an integer, a view of text, or a string's number in the dictionary.
// It lasts until the set changes.
class Member {
 public:
  explicit Member(int64_t number) : number_(number) {}
  explicit Member(std::string_view text)
      : source_(text.data()), number_(static_cast<int64_t>(text.size())) {}
  Member(const Dictionary& dictionary, uint64_t number)
      : source_(&dictionary), number_(static_cast<int64_t>(~number)) {}

  // The text lasts only for the call.
  template <typename Use>
  void with_text(Use&& use) const {
    TextBuffer buffer;
    use(text(buffer));
  }

  // Tells members of one unchanged set apart: integers by value, texts by address or number.
  bool is_number() const { return source_ == nullptr; }
  uint64_t identity() const {
    return is_number() || number_ < 0 ? static_cast<uint64_t>(number_)
                                      : reinterpret_cast<uintptr_t>(source_);
  }

 private:
  std::string_view text(TextBuffer& buffer) const {
    if (is_number())
      return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number_).ptr};
    if (number_ >= 0) return {static_cast<const char*>(source_), static_cast<size_t>(number_)};
    return static_cast<const Dictionary*>(source_)->text(static_cast<uint32_t>(~number_), buffer);
  }

  const void* source_ = nullptr;  // the text, or the dictionary
  int64_t number_;                // or the text's length, or the complement of the string's number
};

}  // namespace venn
