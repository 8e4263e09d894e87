#pragma once

#include <string_view>

#include "venn/core/set/value.h"
#include "venn/core/text.h"

namespace venn {

inline std::string_view type_name(const Value& value) { return value.is_set() ? "set" : "string"; }

// Strings have one layout here. Each gets the name that Redis gives to one that was just SET.
inline std::string_view encoding_name(const Value& value) {
  constexpr size_t kLongestEmbedded = 44;
  switch (value.encoding()) {
    case Encoding::kIntset:
      return "intset";
    case Encoding::kListpack:
      return "listpack";
    case Encoding::kHashtable:
      return "hashtable";
    case Encoding::kString:
      break;
  }
  if (parse_integer(value.payload())) return "int";
  return value.payload().size() <= kLongestEmbedded ? "embstr" : "raw";
}

}  // namespace venn
