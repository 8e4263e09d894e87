#pragma once

#include <string>
#include <vector>

#include "venn/core/set/set.h"

namespace venn {

// Builds one set after another from lists of their members, each in its most compact encoding.
// For each set: `start`, `add` every member, `complete`, and `finish`.
class SetLoader {
 public:
  explicit SetLoader(const SetContext& context) : context_(context) {}
  SetLoader(const SetLoader&) = delete;
  SetLoader& operator=(const SetLoader&) = delete;
  ~SetLoader() { finish(); }

  // The label must last until `finish`. `expected` is how many members will come, or 0 if unknown.
  void start(std::string_view label, size_t expected);
  void add(int64_t number);
  void add(std::string_view member);
  void complete();
  // Once it is complete: whether a member came twice, which makes the set unfit for use.
  bool has_repeats() const { return has_repeats_; }
  // Before that, the result is null or fit only to be freed.
  Value::Ptr finish();

 private:
  void add_text(std::string_view text);
  void pack(std::string_view member);
  Texts take_packed();
  void become_hashtable();
  void store_numbers();
  void store_strings();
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
  Buffer<char> packed_;           // counted strings: a listpack's, or the next batch
  size_t packed_size_ = 0;
  size_t packed_count_ = 0;
  std::vector<std::string_view> views_;  // of those
};

}  // namespace venn
