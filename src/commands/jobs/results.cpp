#include "venn/commands/jobs/results.h"

#include "venn/core/algebra/evaluation.h"

namespace venn::jobs {

Job Results::compute(Expression expression, SetView& result) {
  if (expression.is_input()) {
    result = expression.set;
    co_return;
  }
  Reclaimer& reclaimer = call_.shared.reclaimer;
  Draft<StoringSink> draft(reclaimer, "", call_.shared.sets);
  Evaluation evaluation(std::move(expression), call_.shared.sets.dictionary, draft.value);
  while (evaluation.step()) co_await call_.pause();
  result = kept_.emplace_back(reclaimer, draft.value.finish()).view();
}

Job Results::compute_within(Expression expression, SetView set, SetView& result) {
  if (!expression.is_input() || expression.set.value() != set.value())
    expression.intersect_with(Expression(set));
  return compute(std::move(expression), result);
}

}  // namespace venn::jobs
