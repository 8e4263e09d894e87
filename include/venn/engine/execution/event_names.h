#pragma once

#include <string_view>

namespace venn {

// What keyspace notifications call a command's changes, where the usual names would be wrong.
// Those are "sadd" and "srem" for members, "del", and for any other write the command's own name.
struct EventNames {
  std::string_view written;
  std::string_view deleted = "del";
  // It belongs to the class of generic commands, whatever the value's type.
  bool is_generic = false;
  // A deadline on a value that it stores is not news.
  bool keeps_deadline = false;
  // It deletes a set only by taking all its members.
  bool empties = false;
};

namespace events {

inline constexpr EventNames kUsual{};
inline constexpr EventNames kSet{"set"};
inline constexpr EventNames kSetKeepingDeadline{.written = "set", .keeps_deadline = true};
inline constexpr EventNames kIncrement{"incrby"};
inline constexpr EventNames kFloatIncrement{"incrbyfloat"};
inline constexpr EventNames kSetBit{"setbit"};
inline constexpr EventNames kCounterAdd{"pfadd"};
inline constexpr EventNames kPop{.written = "spop", .keeps_deadline = true, .empties = true};
inline constexpr EventNames kScoreIncrement{"zincr"};
inline constexpr EventNames kPopLowest{"zpopmin"};
inline constexpr EventNames kPopHighest{"zpopmax"};
inline constexpr EventNames kFieldIncrement{"hincrby"};
inline constexpr EventNames kFloatFieldIncrement{"hincrbyfloat"};
inline constexpr EventNames kRename{"rename_to", "rename_from", true, true};
inline constexpr EventNames kMove{"move_to", "move_from", true, true};
inline constexpr EventNames kCopy{"copy_to", "del", true, true};
inline constexpr EventNames kRestore{"restore", "del", true, true};

}  // namespace events
}  // namespace venn
