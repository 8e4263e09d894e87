#pragma once

#include <string>
#include <string_view>

#include "venn/scripting/machine.h"

namespace venn::scripting {

// Bytes on their way to becoming a Lua string, which must fit in the script's memory.
class BoundedText {
 public:
  explicit BoundedText(lua_State* lua) : lua_(lua), room_(Machine::of(lua).memory_room()) {}

  size_t size() const { return text_.size(); }
  void append(std::string_view bytes) {
    check_room(bytes.size());
    text_ += bytes;
  }
  void append(size_t count, char byte) {
    check_room(count);
    text_.append(count, byte);
  }
  void push() const { push_text(lua_, text_); }

 private:
  void check_room(size_t count) const {
    if (count > room_ - text_.size()) raise_here(lua_, "not enough memory");
  }

  lua_State* lua_;
  size_t room_;
  std::string text_;
};

}  // namespace venn::scripting
