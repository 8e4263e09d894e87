#pragma once

#include <string_view>
#include <vector>

#include "venn/core/set/set.h"

namespace venn {

// The ids of one kind that some listpacks hold, in a table. A listpack is in no order and its
// strings have no numbers, so the kernels cannot read it as it is.
class ListpackUnion {
 public:
  // Unless it `interns`, it leaves out the strings that no hashtable has, and so needs no memory
  // for them.
  ListpackUnion(IdKind kind, bool interns, Dictionary& dictionary)
      : kind_(kind), interns_(interns), table_(dictionary) {}

  // Returns its work, in scattered ids.
  size_t add(const Listpack& listpack);
  // Puts what was added into the table.
  void flush();
  const IdTable& ids() const { return table_.half(kind_); }

 private:
  bool was_just_met(std::string_view member);

  IdKind kind_;
  bool interns_;
  Hashtable table_;
  std::vector<uint64_t> integers_;
  std::vector<std::string_view> strings_;
  size_t met_ = 0;
  std::vector<std::string_view> recent_;  // by a quick hash, once many have been met
};

}  // namespace venn
