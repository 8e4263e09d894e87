#pragma once

#include <string_view>

#include "venn/core/set/column/counted_tree.h"
#include "venn/core/set/hashtable.h"

namespace venn {

struct ScoredId {
  double score;
  MemberId member;
};

// Some neighbours in a ScoreOrder. An entry is a score and then a member: in 4 bytes while all of
// them are numbers or integers below 2^31, and otherwise in 9.
class OrderLeaf : public Shareable {
 public:
  using Key = ScoredId;
  static constexpr size_t kMostEntries = 128;

  OrderLeaf() = default;
  OrderLeaf(const OrderLeaf& other) : Shareable(other), size_(other.size_), stride_(other.stride_) {
    bytes_.assign(other.bytes_, size() * stride_);
  }
  OrderLeaf& operator=(const OrderLeaf&) = delete;
  ~OrderLeaf() = default;

  size_t size() const { return size_; }
  Key first() const { return (*this)[0]; }
  size_t memory_usage() const { return sizeof(*this) + bytes_.bytes(); }

  ScoredId operator[](size_t index) const {
    const char* const entry = &bytes_[index * stride_];
    const auto score = load<double>(entry);
    if (stride_ == kWide) return {score, {load<uint64_t>(entry + 8), load<IdKind>(entry + 16)}};
    const auto narrow = load<uint32_t>(entry + 8);
    const uint64_t id = narrow >> 1;
    return {score, (narrow & 1) != 0 ? MemberId{id, IdKind::kString}
                                     : MemberId{id | to_id(0), IdKind::kInteger}};
  }

  template <typename Passes>
  size_t count(const Passes& passes) const {
    // Memory streams faster than a search seeks.
    prefetch(bytes_.data(), size() * stride_);
    return count_passing(size(), [&](size_t index) { return passes((*this)[index]); });
  }

  void insert(size_t index, ScoredId entry);
  void erase(size_t index, size_t count);
  void move_tail(size_t index, OrderLeaf& to);

 private:
  static constexpr uint8_t kNarrow = 12;
  static constexpr uint8_t kWide = 17;

  void widen();

  uint16_t size_ = 0;
  uint8_t stride_ = kNarrow;
  Buffer<char> bytes_;
};

// A sorted set's members by score, and then by their texts' bytes. A copy takes constant time.
class ScoreOrder {
 public:
  // The table must hold each member for as long as this does.
  explicit ScoreOrder(const Dictionary& dictionary) : dictionary_(&dictionary) {}

  size_t size() const { return tree_.size(); }
  size_t memory_usage() const { return tree_.memory_usage(); }

  // Negative, zero or positive, as the member's text is to that one.
  int compare_text(MemberId member, std::string_view text) const;

  // How many entries pass a test that none passes once one has failed.
  template <typename Passes>
  size_t count(const Passes& passes) const {
    if (size() == 0) return 0;
    const auto [leaf, before] = tree_.find(passes);
    return before + leaf.count(passes);
  }
  // The rank that this member has, or would have.
  size_t count_before(double score, std::string_view member) const;

  // Visits entries from that rank, upward or downward, until `visit` returns false or none is left.
  template <typename Visit>
  void visit_from(size_t rank, bool descends, Visit&& visit) const {
    // Below zero, both counters wrap to beyond the end.
    const size_t step = descends ? SIZE_MAX : 1;
    while (rank < size()) {
      const auto [leaf, before] = tree_.leaf_at(rank);
      for (size_t index = rank - before; index < leaf.size(); index += step, rank += step) {
        if (!visit(leaf[index])) return;
      }
    }
  }

  // `text` is the member's. It must be absent for the first, and present for the second.
  void insert(ScoredId entry, std::string_view text);
  void erase(double score, std::string_view text);
  void erase_ranks(size_t first, size_t count);

  // Frees a bounded part. False when nothing was left. No lookup may follow.
  bool dismantle_some() { return tree_.dismantle_some(); }

 private:
  std::string_view text_of(MemberId member, TextBuffer& buffer) const;
  auto up_to(double score, std::string_view text) const;

  const Dictionary* dictionary_;
  CountedTree<OrderLeaf> tree_;
};

}  // namespace venn
