#pragma once

#include <string_view>

#include "venn/core/set/sorted/sorted_set.h"
#include "venn/engine/execution/call.h"

namespace venn {

enum class RangeKind : uint8_t { kRank, kScore, kText };

// A part of a sorted set, as a command gives it. The texts must outlast it.
class SortedRange {
 public:
  // Throws a CommandError. Ranks count from the top if it descends.
  SortedRange(RangeKind kind, std::string_view least, std::string_view greatest,
              bool descends = false);

  RangeKind kind() const { return kind_; }
  Ranks in(SortedSetView set) const;
  // For a range of scores.
  bool has(double score) const;

 private:
  struct End {
    int64_t rank = 0;
    double score = 0;
    std::string_view text = {};  // with its first character, which says what kind of end it is
    bool is_open = false;
  };

  End parse(std::string_view text) const;
  size_t count_below(SortedSetView set, const End& end, bool or_equal) const;

  RangeKind kind_;
  bool descends_;
  End least_;
  End greatest_;
};

// How a reply lists members.
enum class Scores : uint8_t { kLeftOut, kFlat, kPaired };

// What WITHSCORES means in the caller's protocol.
inline Scores scores_for(const Reply& reply, bool is_wanted) {
  if (!is_wanted) return Scores::kLeftOut;
  return reply.protocol() == 3 ? Scores::kPaired : Scores::kFlat;
}

// Up to this many members are listed or removed with no pause, in far less than a slice.
inline constexpr size_t kRanksAtOnce = 256;

// Writes an array. The job is empty if that is already done.
Job write_ranks(Call& call, SortedSetView set, Ranks ranks, bool descends, Scores scores);

// Where scores differ, what a range of texts holds depends on the encoding, which may be another on
// a replica or after a restart. So such a write states its effect as `start` and then the ranks.
void log_by_ranks(Call& call, std::initializer_list<std::string_view> start, Ranks ranks);

// Leads a writing job to its last step. If an input has changed meanwhile, it begins again instead.
Job reach_last_step_unchanged(Call& call);

}  // namespace venn
