#include "venn/core/algebra/selection.h"

#include <vector>

#include "venn/core/algebra/id_batches.h"
#include "venn/core/algebra/score_column.h"
#include "venn/core/ids/id_reader.h"

namespace venn {
namespace {

// Scanning this many scores, or bytes of a bitmap, costs about as much as reaching one member
// by its id or by its rank.
constexpr size_t kScannedForALookup = 32;
constexpr size_t kScannedForARank = 96;

// Writes the ids whose index passes, and returns their end.
template <typename Id, typename Passes>
Id* keep_passing(std::span<const Id> ids, Id* out, const Passes& passes) {
  for (size_t i = 0; i < ids.size(); ++i) {
    *out = ids[i];
    out += static_cast<size_t>(passes(i));
  }
  return out;
}

// Tests each of some candidates. `Test` writes those of a list that pass, and returns their end.
template <typename Test>
class ByCandidates final : public Selection {
 public:
  ByCandidates(SetView candidates, const Route& route, Dictionary& dictionary, Hashtable& result,
               Test test)
      : candidates_(candidates, route, dictionary), result_(result), test_(std::move(test)) {}

  bool step() override {
    const bool has_more = candidates_.step([&](IdKind kind, Ids ids) {
      if (kind != kind_) store(passing_.size());
      kind_ = kind;
      const size_t before = passing_.size();
      passing_.resize(before + ids.size());
      passing_.resize(static_cast<size_t>(test_(kind, ids, &passing_[before]) - passing_.data()));
    });
    // Adding to a chunk cuts its leaf again, so each waits until it is whole.
    constexpr size_t kWorthStoring = 512;
    if (!has_more) store(passing_.size());
    if (passing_.size() >= kWorthStoring)
      store(count_below(Ids(passing_), chunk_start(passing_.back())));
    return has_more;
  }

 private:
  void store(size_t count) {
    if (count == 0) return;
    result_.half(kind_).append(IdBlock(Ids(passing_).first(count)));
    passing_.erase(passing_.begin(), passing_.begin() + static_cast<ptrdiff_t>(count));
  }

  IdBatches candidates_;
  Hashtable& result_;
  Test test_;
  IdKind kind_ = IdKind::kInteger;
  std::vector<uint64_t> passing_;
};

// Takes a narrow range from the order by score.
class ByRanks final : public Selection {
 public:
  ByRanks(const ScoreOrder& order, Ranks ranks, Hashtable& result)
      : order_(order), ranks_(ranks), result_(result) {}

  bool step() override {
    if (ranks_.count == 0) return false;
    // The first batch is only sorted, where later ones must be inserted.
    const size_t count = std::min<size_t>(ranks_.count, result_.size() == 0 ? 8192 : 1024);
    integers_.clear();
    numbers_.clear();
    order_.visit_from(ranks_.first, false, [&](const ScoredId& entry) {
      (entry.member.kind == IdKind::kInteger ? integers_ : numbers_).push_back(entry.member.id);
      return integers_.size() + numbers_.size() < count;
    });
    result_.half(IdKind::kInteger).insert_all(integers_);
    result_.half(IdKind::kString).insert_all(numbers_);
    ranks_ = {ranks_.first + count, ranks_.count - count};
    return ranks_.count != 0;
  }

 private:
  const ScoreOrder& order_;
  Ranks ranks_;
  Hashtable& result_;
  std::vector<uint64_t> integers_;
  std::vector<uint64_t> numbers_;
};

// Compares every score, a vector at a time. The column is in the order of the members, so the Nth
// outcome belongs to the Nth id, and the column's own ids are never read.
class ByColumn final : public Selection {
 public:
  ByColumn(const ScoreRange& range, const Route& route, Hashtable& result)
      : range_(range), route_(route), result_(result) {
    begin(route.wants_ids() ? IdKind::kInteger : IdKind::kString);
  }

  bool step() override {
    if (members_ && scores_ && !members_->done()) {
      scratch_.clear();
      const IdBlock passing = members_->in_list() ? filter_list(*members_, *scores_)
                                                  : filter_containers(*members_, *scores_);
      if (!passing.empty()) result_.half(kind_).append(passing);
      return true;
    }
    if (kind_ == IdKind::kString || !route_.wants_strings()) return false;
    begin(IdKind::kString);
    return true;
  }

 private:
  void begin(IdKind kind) {
    const ScoredTable& table = *range_.set.table();
    kind_ = kind;
    members_.emplace(table.half(kind), 0);
    if (table.half(kind).size() != 0) scores_.emplace(table.scores.half(kind));
  }

  // A bit for each of the next scores.
  const uint64_t* compare(ColumnCursor& scores, size_t count) {
    const size_t words = (count / 64) + 2;
    auto* const outcomes = scratch_.take<uint64_t>(words);
    std::fill_n(outcomes, words, 0);
    for (size_t done = 0; done < count;) {
      const std::span<const double> some = scores.take(count - done);
      vector_kernels().mark_in_range(some, range_.least, range_.greatest, done, outcomes);
      done += some.size();
    }
    return outcomes;
  }

  template <typename Id>
  std::span<const Id> filter(std::span<const Id> ids, ColumnCursor& scores) {
    const uint64_t* const outcomes = compare(scores, ids.size());
    auto* const out = scratch_.take<Id>(ids.size());
    return {out,
            keep_passing(ids, out, [&](size_t i) { return (outcomes[i / 64] >> i % 64) & 1; })};
  }

  IdBlock filter_list(IdReader& members, ColumnCursor& scores) {
    return IdBlock(filter(members.take(members.remaining(), scratch_).ids(), scores));
  }

  IdBlock filter_containers(IdReader& members, ColumnCursor& scores) {
    constexpr size_t kScoresInAStep = 16384;
    const size_t most = members.remaining();
    auto* const start = scratch_.take<Container>(most);
    Container* out = start;
    for (size_t taken = 0, work = 0; taken < most && work < kScoresInAStep; ++taken) {
      const Container all = members.container();
      members.skip(1);
      *out = filter_container(all, scores);
      out += out->size != 0 ? 1 : 0;
      work += all.size;
    }
    return IdBlock(Containers(start, out));
  }

  Container filter_container(const Container& all, ColumnCursor& scores) {
    if (all.size * sizeof(uint16_t) <= kMaxContainerBytes) {
      const Lows lows = all.in_form(Container::Form::kArray, scratch_).array();
      return Container::of_array(all.start, filter(lows, scores));
    }
    const uint64_t* const places = all.in_form(Container::Form::kBitmap, scratch_).bitmap();
    auto* const out = scratch_.take<uint64_t>(kBitmapWords);
    const size_t size = vector_kernels().deposit_bits(compare(scores, all.size), places, out);
    return Container::of_bitmap(all.start, out, size);
  }

  ScoreRange range_;
  Route route_;
  Hashtable& result_;
  IdKind kind_ = IdKind::kInteger;
  std::optional<IdReader> members_;
  std::optional<ColumnCursor> scores_;
  WorkingMemory memory_;
  Arena scratch_ = memory_.arena();
};

// Turns a string into containers, a chunk at a time.
class ByChunks final : public Selection {
 public:
  ByChunks(std::string_view bytes, IdTable& result) : bytes_(bytes), result_(result) {}

  bool step() override {
    constexpr int kChunksInAStep = 8;
    for (int i = 0; i < kChunksInAStep && done_ < bytes_.size(); ++i, done_ += kBitmapBytes) {
      const std::string_view part = bytes_.substr(done_, kBitmapBytes);
      if (part.size() < kBitmapBytes) bitmap_.fill(0);
      std::memcpy(bitmap_.data(), part.data(), part.size());
      const size_t size = vector_kernels().count_bits(bitmap_.data(), kBitmapWords);
      if (size == 0) continue;
      for (uint64_t& word : bitmap_) word = with_each_byte_reversed(word);
      const uint64_t start = to_id(static_cast<int64_t>(8 * done_));
      const Container chunk = Container::of_bitmap(start, bitmap_.data(), size);
      result_.append(IdBlock(Containers(&chunk, 1)));
    }
    return done_ < bytes_.size();
  }

 private:
  // A string's first bit is the highest of its byte, and a container's the lowest.
  static uint64_t with_each_byte_reversed(uint64_t word) {
    const auto swap = [&](unsigned shift, uint64_t lower) {
      word = ((word >> shift) & lower) | ((word & lower) << shift);
    };
    swap(4, 0x0f0f0f0f0f0f0f0f);
    swap(2, 0x3333333333333333);
    swap(1, 0x5555555555555555);
    return word;
  }

  std::string_view bytes_;
  IdTable& result_;
  size_t done_ = 0;
  std::array<uint64_t, kBitmapWords> bitmap_;
};

// Picks the way for each form of condition.
struct SelectionChooser {
  std::unique_ptr<Selection> operator()(const ScoreRange& range) const {
    if (const ScoredTable* table = range.set.table()) {
      const Ranks ranks = range.ranks();
      const size_t by_lookups = scope != nullptr ? scope->size() * kScannedForALookup : SIZE_MAX;
      if (ranks.count * kScannedForARank < std::min(by_lookups, table->size()))
        return std::make_unique<ByRanks>(table->order, ranks, result);
      if (table->size() < by_lookups) return std::make_unique<ByColumn>(range, route, result);
    }
    ScoreLookup lookup(range.set, dictionary);
    return by_candidates(range.set.members(), [=](IdKind kind, Ids ids, uint64_t* out) mutable {
      const std::span scores = lookup.find(kind, ids);
      return keep_passing(ids, out, [&](size_t i) { return range.has(scores[i]); });
    });
  }

  std::unique_ptr<Selection> operator()(const ScorePair& pair) const {
    ScoreLookup left(pair.left, dictionary);
    ScoreLookup right(pair.right, dictionary);
    const SortedSetView smaller = pair.left.size() < pair.right.size() ? pair.left : pair.right;
    return by_candidates(smaller.members(), [=](IdKind kind, Ids ids, uint64_t* out) mutable {
      const std::span lefts = left.find(kind, ids);
      const std::span rights = right.find(kind, ids);
      return keep_passing(ids, out, [&](size_t i) { return pair.has(lefts[i], rights[i]); });
    });
  }

  std::unique_ptr<Selection> operator()(const BitString& bits) const {
    if (scope == nullptr || bits.bytes.size() < scope->size() * kScannedForALookup)
      return std::make_unique<ByChunks>(route.wants_ids() ? bits.bytes : "", result.ids());
    return by_candidates(*scope, [=](IdKind kind, Ids ids, uint64_t* out) {
      if (kind == IdKind::kString) return out;
      return keep_passing(ids, out, [&](size_t i) { return bits.has(from_id(ids[i])); });
    });
  }

  // `cover` has all that matter, and so has the scope.
  template <typename Test>
  std::unique_ptr<Selection> by_candidates(SetView cover, Test test) const {
    const SetView fewest = scope != nullptr && scope->size() < cover.size() ? *scope : cover;
    return std::make_unique<ByCandidates<Test>>(fewest, route, dictionary, result, std::move(test));
  }

  const SetView* scope;
  const Route& route;
  Dictionary& dictionary;
  Hashtable& result;
};

}  // namespace

std::unique_ptr<Selection> Selection::of(const Condition& condition, const SetView* scope,
                                         const Route& route, Dictionary& dictionary,
                                         Hashtable& result) {
  return std::visit(SelectionChooser{scope, route, dictionary, result}, condition.form);
}

}  // namespace venn
