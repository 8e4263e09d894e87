#pragma once

#include <array>
#include <optional>
#include <span>

#include "venn/core/set/hashtable.h"
#include "venn/core/set/sorter.h"

namespace venn {

// A Sorter by score. Among equals, integers come first by value, and then other members by bytes.
class ScoreSorter {
 public:
  struct Entry {
    double score;
    std::string_view member;
  };

  // The last that is kept, which another must precede.
  struct Bar {
    double score;
    IdKind kind;
  };

  // It keeps only what lies beyond `after`, whose text must outlast it.
  explicit ScoreSorter(const Sorter::Options& options, std::optional<Entry> after = {});
  ScoreSorter(const ScoreSorter&) = delete;
  ScoreSorter& operator=(const ScoreSorter&) = delete;

  void add(const Entry& entry);
  // Up to 256. It passes over those whose score is NaN, and spells only those that may be kept.
  void add(IdKind kind, Ids ids, std::span<const double> scores, const Dictionary& dictionary);
  // Nothing until it is full. Only before the first step.
  std::optional<Bar> bar();

  bool step() { return sorter_.step(); }
  size_t size() const { return sorter_.size(); }
  // Its text lasts until the next call.
  Entry next();

 private:
  using IdText = std::array<char, 9>;

  static Sorter::Item item_of(double score, uint64_t id, IdText& text);
  static Sorter::Item item_of(const Entry& entry, IdText& text);
  void add_item(const Sorter::Item& item);

  Sorter sorter_;
  bool descends_;
  IdText text_of_after_{};
  std::optional<Sorter::Item> after_;
  Decimal spelled_{0};
};

}  // namespace venn
