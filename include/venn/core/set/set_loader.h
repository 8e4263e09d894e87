#pragma once

#include <optional>
#include <string>
#include <vector>

#include "venn/core/set/set.h"
#include "venn/core/strings/string_loader.h"

namespace venn {

// Builds one set after another from lists of their members, each in its most compact encoding.
// For each set: `start`, `add` every member, `step` until it returns false, and `finish`.
class SetLoader {
 public:
  explicit SetLoader(const SetContext& context) : context_(context) {}

  // The label must last until `finish`. `expected` is how many members will come, or 0 if unknown.
  void start(std::string_view label, size_t expected);
  void add(int64_t number);
  void add(std::string_view member);
  bool step();
  // Once the steps are done: whether a member came twice, which makes the set unfit for use.
  bool has_repeats() const { return has_repeats_; }
  // Before the steps are done, the result is null or fit only to be freed.
  Value::Ptr finish();

 private:
  void add_text(std::string_view text);
  void pack(std::string_view member);
  void become_hashtable();
  void store_numbers();
  void make_intset();
  void make_listpack();

  SetContext context_;
  std::string_view label_;
  size_t expected_ = 0;
  size_t added_ = 0;
  bool has_repeats_ = false;
  Encoding encoding_ = Encoding::kIntset;
  Value::Ptr value_;

  std::vector<int64_t> numbers_;  // an intset's, or the next batch for a hashtable
  Buffer<char> packed_;           // a listpack's counted strings
  size_t packed_size_ = 0;
  std::vector<std::string_view> seen_;
  std::optional<StringLoader> strings_;
};

}  // namespace venn
