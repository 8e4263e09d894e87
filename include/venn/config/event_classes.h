#pragma once

#include <string_view>

#include "venn/config/codec.h"

// The letters of `notify-keyspace-events`, as a mask.
namespace venn::event_class {

// In the order in which Redis shows them. Those of types that Venn leaves out select nothing.
inline constexpr std::string_view kLetters = "g$lshzxetdanocKEmSTIV";

constexpr unsigned of(char letter) { return 1U << kLetters.find(letter); }

inline constexpr unsigned kGeneric = of('g');
inline constexpr unsigned kString = of('$');
inline constexpr unsigned kSet = of('s');
inline constexpr unsigned kHash = of('h');
inline constexpr unsigned kSortedSet = of('z');
inline constexpr unsigned kExpired = of('x');
inline constexpr unsigned kEvicted = of('e');
inline constexpr unsigned kNew = of('n');
inline constexpr unsigned kOverwritten = of('o');
inline constexpr unsigned kTypeChanged = of('c');
inline constexpr unsigned kMiss = of('m');
inline constexpr unsigned kByKey = of('K');
inline constexpr unsigned kByEvent = of('E');
// The channels that name the fields or members too.
inline constexpr unsigned kMembersByKey = of('S');
inline constexpr unsigned kMembersByEvent = of('T');
inline constexpr unsigned kByMember = of('I');
inline constexpr unsigned kMembersByEventAndKey = of('V');
inline constexpr unsigned kWithMembers =
    kMembersByKey | kMembersByEvent | kByMember | kMembersByEventAndKey;
// "A" stands for every letter before "n".
inline constexpr unsigned kAll = kNew - 1;

Codec codec(unsigned Config::* field);

}  // namespace venn::event_class
