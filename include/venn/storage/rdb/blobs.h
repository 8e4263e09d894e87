#pragma once

#include <functional>
#include <string_view>

// Redis stores a small set as a string that holds its layout in memory.
namespace venn::rdb {

using MemberVisitor = std::function<void(std::string_view)>;

// These return false for a malformed blob, perhaps after visiting some of it.
bool visit_intset_blob(std::string_view blob, const MemberVisitor& visit);
bool visit_listpack_blob(std::string_view blob, const MemberVisitor& visit);

}  // namespace venn::rdb
