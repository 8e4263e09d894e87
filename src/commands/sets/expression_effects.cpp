#include "venn/commands/sets/expression_effects.h"

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "venn/commands/jobs/member_effects.h"
#include "venn/replication/history.h"

namespace venn {
namespace {

class StoreChain {
 public:
  explicit StoreChain(Call& call)
      : call_(call), prefix_("venn:" + random_id(call.random()) + ':') {}

  void store(std::string_view target, const Expression& expression) {
    if (expression.is_input()) {
      call_.log_as({"SUNIONSTORE", target, key_of(expression)});
    } else if (expression.op == Operator::kSymmetricDifference) {
      store_symmetric_difference(target, expression.operands);
    } else {
      std::vector<std::string_view> words = {command_for(expression.op), target};
      for (const Expression& operand : expression.operands) words.push_back(key_of(operand));
      call_.log_as(words);
    }
  }

  void delete_temporaries() {
    std::vector<std::string_view> words = {"DEL"};
    words.insert(words.end(), temporaries_.begin(), temporaries_.end());
    if (words.size() > 1) call_.log_as(words);
  }

 private:
  static std::string_view command_for(Operator op) {
    if (op == Operator::kIntersection) return "SINTERSTORE";
    return op == Operator::kUnion ? "SUNIONSTORE" : "SDIFFSTORE";
  }

  std::string_view temporary() {
    return temporaries_.emplace_back(prefix_ + std::to_string(temporaries_.size()));
  }

  std::string_view key_of(const Expression& expression) {
    // The prefix alone is never written, so it stands for any missing key.
    if (expression.is_input())
      return expression.set.empty() ? prefix_ : expression.set.value()->label();
    const std::string_view key = temporary();
    store(key, expression);
    return key;
  }

  void store_symmetric_difference(std::string_view target,
                                  const std::vector<Expression>& operands) {
    const std::string_view left_only = temporary();
    const std::string_view right_only = temporary();
    std::string_view left = key_of(operands[0]);
    for (size_t i = 1; i < operands.size(); ++i) {
      const std::string_view right = key_of(operands[i]);
      call_.log_as({"SDIFFSTORE", right_only, right, left});
      call_.log_as({"SDIFFSTORE", left_only, left, right});
      left = i + 1 == operands.size() ? target : left_only;
      call_.log_as({"SUNIONSTORE", left, left_only, right_only});
    }
  }

  Call& call_;
  std::string prefix_;
  std::deque<std::string> temporaries_;
};

size_t input_members(const Expression& expression) {
  size_t count = expression.set.size();
  for (const Expression& operand : expression.operands) count += input_members(operand);
  return count;
}

// A chain builds every part whole, though the evaluation may have touched few of their members.
// Listing a result is not sliced, so that has a limit too.
bool is_cheaper_to_list(const Expression& expression, SetView result) {
  constexpr size_t kMaxListed = 32768;
  const bool is_one_command = expression.op != Operator::kSymmetricDifference &&
                              std::ranges::all_of(expression.operands, &Expression::is_input);
  return !is_one_command && result.size() <= std::min(kMaxListed, input_members(expression) / 16);
}

}  // namespace

void log_stored_expression(Call& call, const Expression& expression, const Value& result) {
  const std::string_view destination = result.label();
  if (is_cheaper_to_list(expression, SetView(&result))) {
    call.log_as({"DEL", destination});
    log_members(call, "SADD", destination, SetView(&result));
    return;
  }
  StoreChain chain(call);
  chain.store(destination, expression);
  chain.delete_temporaries();
}

}  // namespace venn
