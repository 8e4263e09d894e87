#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "venn/core/algebra/pass.h"
#include "venn/core/algebra/selection.h"
#include "venn/core/algebra/tally.h"

namespace venn {

// Replaces the parts of an expression that a pass cannot compute, innermost first, by sets of their
// members. Those are conditions, quorums, and nested parts too wide for one window to visit.
//
// A part matters only within its *scope*: the smallest set known to hold all that is made from it.
// Far larger operands are first intersected with that, so a small scope makes for little work.
class Stages {
 public:
  // The expression must be measured.
  static bool are_needed(const Expression& expression);

  // `limit` is how many members of the whole are enough, whichever they are.
  Stages(Expression& expression, const Route& route, size_t limit, Dictionary& dictionary);

  // False once all are replaced. The expression then needs measuring, and this must outlive it.
  bool step();
  // After that. False once all is freed.
  bool free_some() { return results_.free_some(); }

 private:
  struct Scope {
    const Expression* set = nullptr;  // an input, by the time that it is needed
    size_t size = SIZE_MAX;
  };

  struct Task {
    Expression* part;
    Scope scope;
  };

  bool is_too_wide(const Expression& part) const;
  void list_tasks(Expression& part, Scope scope);
  Scope narrow_by_cover(const Expression& part, Scope scope);
  Scope narrow_by_quorum(const Expression& part, Scope scope);
  Scope narrow_by_operand(Expression& part, Scope scope);
  bool select_some(const Task& task);
  void begin(const Task& task);
  bool count_some(Tally& tally, const Expression& part, Sink& sink);

  const Expression& whole_;
  Route route_;
  size_t limit_;
  Dictionary& dictionary_;
  SetLimits limits_;
  std::deque<Expression> scopes_;
  std::deque<Task> tasks_;
  InterimSets results_;

  // For the first task.
  std::optional<StoringSink> sink_;
  std::optional<Pass> pass_;
  std::optional<Tally> tally_;
  bool is_counting_ = false;
  Value::Ptr selected_;
  std::unique_ptr<Selection> selection_;
};

}  // namespace venn
