#pragma once

#include <memory>
#include <optional>

#include "venn/core/algebra/expression.h"
#include "venn/core/algebra/pass.h"
#include "venn/core/algebra/rounds.h"
#include "venn/core/algebra/sink.h"
#include "venn/core/algebra/stages.h"

namespace venn {

// Computes an expression into a sink, in steps of some tens of microseconds each. A small one takes
// a single step and allocates nothing. The inputs must stay unchanged until it is done.
class Evaluation {
 public:
  Evaluation(Expression expression, Dictionary& dictionary, Sink& sink)
      : expression_(std::move(expression)), dictionary_(dictionary), sink_(sink) {}
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;

  // False once the result is complete.
  bool step();

 private:
  bool prepare_some();
  bool measure_some();
  bool are_rounds_worthwhile() const;
  size_t any_members_wanted() const;

  Expression expression_;
  Dictionary& dictionary_;
  Sink& sink_;
  size_t measured_ = 0;  // operands
  std::unique_ptr<Stages> stages_;
  bool is_staging_ = false;
  std::unique_ptr<Rounds> rounds_;
  std::optional<Pass> pass_;
};

}  // namespace venn
