#pragma once

#include <memory>

#include "venn/core/algebra/condition.h"
#include "venn/core/algebra/route.h"

namespace venn {

// Finds the members that meet a condition, in bounded steps.
class Selection {
 public:
  // Takes the quickest way. With a scope, members outside it may be left out, and so may the half
  // that the route does not want. The result must be empty.
  static std::unique_ptr<Selection> of(const Condition& condition, const SetView* scope,
                                       const Route& route, Dictionary& dictionary,
                                       Hashtable& result);

  Selection() = default;
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;
  virtual ~Selection() = default;

  // False once the result is complete.
  virtual bool step() = 0;
};

}  // namespace venn
