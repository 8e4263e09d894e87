#pragma once

#include <optional>
#include <string_view>

#include "venn/core/set/column/column.h"
#include "venn/core/set/column/pair_list.h"
#include "venn/core/set/set.h"
#include "venn/core/set/sorted/score_cell.h"
#include "venn/core/set/sorted/score_order.h"

namespace venn {

// A large sorted set: its members, their scores by id, and both again by score. A small one is a
// PairList in that last order. No score is NaN.
struct ScoredTable : Hashtable {
  static constexpr ValueType kType = ValueType::kSortedSet;

  explicit ScoredTable(Dictionary& dictionary) : Hashtable(dictionary), order(dictionary) {}

  size_t memory_usage() const {
    return Hashtable::memory_usage() + scores.memory_usage() + order.memory_usage();
  }
  bool dismantle_some() {
    return order.dismantle_some() || scores.dismantle_some() || Hashtable::dismantle_some();
  }

  Column<double> scores;
  ScoreOrder order;
};

// Neighbouring places in a sorted set's order, of which the lowest score's is 0.
struct Ranks {
  // Splits off up to `most`, from the bottom or the top.
  Ranks take(size_t most, bool from_top) {
    const size_t taken = std::min(most, count);
    count -= taken;
    return {from_top ? first + count : std::exchange(first, first + taken), taken};
  }

  size_t first = 0;
  size_t count = 0;
};

// Reads a sorted set in either encoding. A view of no value is empty.
class SortedSetView {
 public:
  SortedSetView() = default;
  explicit SortedSetView(const Value* value) : value_(value) {}

  const Value* value() const { return value_; }
  SetView members() const { return SetView(value_); }
  size_t size() const { return table() != nullptr ? table()->size() : pairs().size(); }
  bool empty() const { return size() == 0; }
  // Null for a small one.
  const ScoredTable* table() const {
    const bool is_large = value_ != nullptr && value_->has_pieces();
    return is_large ? &static_cast<const ScoredTable&>(value_->table()) : nullptr;
  }

  // For a listpack that was appended to.
  bool is_in_order() const;

  std::optional<double> score_of(std::string_view member) const;

  // How many members have a lower score, or with `or_equal` no higher one.
  size_t count_below(double score, bool or_equal) const;
  // The same by text, where all scores are equal.
  size_t count_below(std::string_view member, bool or_equal) const;
  // The rank that this member has, or would have.
  size_t count_before(double score, std::string_view member) const;

  // Calls `visit(member, score)` for ranks that exist. A text lasts only for the call.
  template <typename Visit>
  void visit(Ranks ranks, bool descends, Visit&& visit) const {
    while (ranks.count > 0) {
      const Ranks batch = ranks.take(kBatch, descends);
      table() != nullptr ? visit_large(batch, descends, visit)
                         : visit_small(batch, descends, visit);
    }
  }

  // As SetView::scan, with each score.
  template <typename Visit>
  uint64_t scan(uint64_t cursor, size_t count, Visit&& visit) const {
    if (table() != nullptr) return scan_with_cells(*table(), table()->scores, cursor, count, visit);
    pairs().for_each([&](const auto& pair) { visit(pair.member, ScoreCell::read(pair.cell)); });
    return 0;
  }

 private:
  static constexpr size_t kBatch = 128;

  PairList pairs() const { return PairList(value_ == nullptr ? "" : value_->payload()); }
  template <typename Passes>
  size_t count_small(const Passes& passes) const;

  template <typename Visit>
  void visit_small(Ranks ranks, bool descends, Visit& visit) const {
    const PairList list = pairs();
    std::array<size_t, kBatch> offsets;
    offsets[0] = list.skip(ranks.first);
    for (size_t i = 1; i < ranks.count; ++i) offsets[i] = list.skip(1, offsets[i - 1]);
    for (size_t i = 0; i < ranks.count; ++i) {
      const PairList::Pair pair = list.at(offsets[descends ? ranks.count - 1 - i : i]);
      visit(pair.member, ScoreCell::read(pair.cell));
    }
  }

  // The strings are read together, which overlaps their cache misses.
  template <typename Visit>
  void visit_large(Ranks ranks, bool descends, Visit& visit) const {
    std::array<ScoredId, kBatch> entries;
    std::array<uint64_t, kBatch> numbers;
    size_t count = 0;
    size_t strings = 0;
    const size_t start = descends ? ranks.first + ranks.count - 1 : ranks.first;
    table()->order.visit_from(start, descends, [&](const ScoredId& entry) {
      if (entry.member.kind == IdKind::kString) numbers[strings++] = entry.member.id;
      entries[count++] = entry;
      return count < ranks.count;
    });
    size_t next = 0;
    const auto visit_integers = [&] {
      for (; next < count && entries[next].member.kind == IdKind::kInteger; ++next)
        visit(Decimal(from_id(entries[next].member.id)).text(), entries[next].score);
    };
    visit_integers();
    table()->dictionary().for_each_text({numbers.data(), strings}, [&](std::string_view text) {
      visit(text, entries[next++].score);
      visit_integers();
    });
  }

  const Value* value_ = nullptr;
};

// Changes a sorted set, and alone decides its encoding. The value may move with any change.
class SortedSet {
 public:
  SortedSet(Value::Ptr& value, const SetContext& context) : value_(value), context_(context) {}

  static Value::Ptr make_empty(std::string_view label) {
    return Value::make(label, ValueType::kSortedSet, Encoding::kListpack);
  }

  SortedSetView view() const { return SortedSetView(value_.get()); }

  // Before a command adds so many members. As in Redis, their number alone can rule a listpack out.
  // Throws DictionaryFull unless they are sure to fit.
  void prepare_for(size_t count);

  // `decide` is given the member's score, if it has one, and returns a new one, or nothing to leave
  // it alone. The text must not lie in the value.
  template <typename Decide>
  void update(std::string_view member, Decide&& decide) {
    const Found found = find(member);
    const std::optional<double> score = decide(found.score);
    if (score) store_score(member, found, *score);
  }
  // True if the member is new.
  bool assign(std::string_view member, double score);
  bool remove(std::string_view member);
  // The ranks must exist.
  void remove(Ranks ranks);

  // These two are for a set that is being computed or loaded, and is compacted at the end.
  // The first comes before a score is stored: a listpack would drop the sign of a negative zero.
  void make_room_for(double score);
  // A listpack takes the member as its last, unchecked: see `is_in_order` and
  // PairList::has_repeats.
  void append(std::string_view member, double score);

  // Takes the most compact encoding that fits, as Set::compact does.
  void compact();

 private:
  struct Found {
    std::optional<double> score;
    std::optional<MemberId> id = {};  // in a large one
    size_t offset = 0;                // in a small one
  };

  ScoredTable& table() { return static_cast<ScoredTable&>(value_->table()); }
  Found find(std::string_view member) const;
  void store_score(std::string_view member, const Found& found, double score);
  void store_small(std::string_view member, const Found& found, double score);
  bool fits_one_more(std::string_view member) const;
  void become_large();

  Value::Ptr& value_;
  SetContext context_;
};

}  // namespace venn
