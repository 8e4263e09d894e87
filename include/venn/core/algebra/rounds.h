#pragma once

#include <optional>

#include "venn/core/algebra/pass.h"

namespace venn {

// Takes a difference of very many operands a batch at a time, storing the result so far. A batch is
// a few times that result, so the work stays linear, and the rest are never read once nothing is
// left.
class Rounds {
 public:
  // The expression must be measured.
  static bool are_worthwhile(const Expression& expression);

  Rounds(Expression& expression, Dictionary& dictionary);

  // False once the expression has been replaced by what remains to be done, which this must
  // outlive.
  bool step();

 private:
  bool begin_round();

  Expression& expression_;

  Dictionary& dictionary_;
  SetLimits limits_;
  size_t next_ = 0;  // the first operand that is in no round yet
  Value::Ptr so_far_;
  Value::Ptr outdated_;
  Expression round_{SetView()};
  std::optional<StoringSink> sink_;
  std::optional<Pass> pass_;
};

}  // namespace venn
