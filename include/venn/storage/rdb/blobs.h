#pragma once

#include <functional>
#include <string_view>

// Redis stores a small collection as a string that holds its layout in memory.
namespace venn::rdb {

using MemberVisitor = std::function<void(std::string_view)>;

// These return false for a malformed blob, perhaps after visiting some of it.
bool visit_intset_blob(std::string_view blob, const MemberVisitor& visit);
bool visit_listpack_blob(std::string_view blob, const MemberVisitor& visit);
// What Redis had before 7.0 and, for hashes, before 2.6.
bool visit_ziplist_blob(std::string_view blob, const MemberVisitor& visit);
bool visit_zipmap_blob(std::string_view blob, const MemberVisitor& visit);

}  // namespace venn::rdb
