#pragma once

#include <string_view>
#include <variant>

#include "venn/core/set/sorted/sorted_set.h"
#include "venn/core/shared.h"

namespace venn {

// Which outcomes of a comparison pass. None does where a side is NaN.
struct Relation {
  bool holds(double left, double right) const {
    return (if_less && left < right) || (if_equal && left == right) || (if_greater && left > right);
  }

  bool if_less = false;
  bool if_equal = false;
  bool if_greater = false;
};

// The members whose scores lie between two numbers, or on either.
struct ScoreRange {
  static ScoreRange of(SortedSetView set, Relation relation, double number);

  bool has(double score) const { return score >= least && score <= greatest; }
  bool contains(std::string_view member) const;
  Ranks ranks() const;

  SortedSetView set;
  double least;
  double greatest;
};

// The members of both sets whose scores are so related.
struct ScorePair {
  bool has(double on_left, double on_right) const {
    return relation.holds(on_left, on_right + offset);
  }
  bool contains(std::string_view member) const;

  SortedSetView left;
  SortedSetView right;
  Relation relation;
  double offset = 0;  // finite
};

// The positions of a string's ones.
struct BitString {
  bool has(int64_t position) const;
  bool contains(std::string_view member) const;

  std::string_view bytes;
};

// An operand that is no set yet. A Selection makes it one.
struct Condition : Shareable {
  using Form = std::variant<ScoreRange, ScorePair, BitString>;

  explicit Condition(const Form& given) : form(given) {}

  bool contains(std::string_view member) const {
    return std::visit([&](const auto& each) { return each.contains(member); }, form);
  }

  Form form;
};

}  // namespace venn
