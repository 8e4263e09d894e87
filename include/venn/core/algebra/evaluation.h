#pragma once

#include <memory>

#include "venn/core/algebra/expression.h"
#include "venn/core/algebra/sink.h"

namespace venn {

// Computes an expression into a sink, in steps of some microseconds each.
// The inputs must stay unchanged until it is done.
class Evaluation {
 public:
  Evaluation(Expression expression, const Hasher& hasher, Sink& sink);
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;
  ~Evaluation();

  // False once the result is complete.
  bool step();

 private:
  class OnTables;

  Expression expression_;
  const Hasher& hasher_;
  Sink& sink_;
  std::unique_ptr<OnTables> on_tables_;
};

}  // namespace venn
