#include "venn/core/algebra/evaluation.h"

#include <algorithm>

namespace venn {
namespace {

// The input to read, for an intersection or difference so small that a plan would cost more than
// asking the others about each of its members. Otherwise null.
const Expression* tiny_driver(const Expression& expression) {
  constexpr size_t kFew = 4;
  const std::vector<Expression>& operands = expression.operands;
  const bool is_tiny = expression.bounds.members <= kFew && operands.size() <= kFew;
  if (!is_tiny || keeps_right_only(expression.op) ||
      !std::ranges::all_of(operands, &Expression::is_input))
    return nullptr;
  if (expression.op == Operator::kDifference) return &operands.front();
  const auto size_of = [](const Expression& each) { return each.bounds.members; };
  return &*std::ranges::min_element(operands, {}, size_of);
}

void ask_about_each(const Expression& driver, const Expression& expression, Sink& sink) {
  driver.set.for_each([&](std::string_view member) {
    const auto lets_pass = [&](const Expression& other) {
      return &other == &driver || keeps(expression.op, true, other.set.contains(member));
    };
    if (std::ranges::all_of(expression.operands, lets_pass)) sink.put(Texts(&member, 1));
  });
}

constexpr size_t kMostInATinyUnion = 8;

// The same for a union. Strings' numbers are quicker than their texts, however few.
bool is_tiny_union(const Expression& expression) {
  const Bounds& bounds = expression.bounds;
  return bounds.members <= kMostInATinyUnion && expression.op == Operator::kUnion &&
         !expression.is_input() && bounds.inputs <= 4 &&
         (bounds.reads_listpack || bounds.strings == 0) &&
         std::ranges::all_of(expression.operands, &Expression::is_input);
}

void unite_few_texts(std::span<const Expression> inputs, Sink& sink) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].set.for_each([&](std::string_view member) {
      const auto has_it = [&](const Expression& earlier) { return earlier.set.contains(member); };
      if (std::ranges::none_of(inputs.first(i), has_it)) sink.put(Texts(&member, 1));
    });
  }
}

void unite_few_integers(std::span<const Expression> inputs, Sink& sink) {
  std::array<uint64_t, kMostInATinyUnion> ids;
  size_t count = 0;
  const auto insert = [&](int64_t number) {
    const size_t place = count_below(Ids(ids.data(), count), to_id(number));
    if (place < count && ids[place] == to_id(number)) return;
    for (size_t at = count++; at > place; --at) ids[at] = ids[at - 1];
    ids[place] = to_id(number);
  };
  for (const Expression& input : inputs) input.set.scan(0, SIZE_MAX, insert, [](auto) {});
  sink.put(IdBlock(Ids(ids.data(), count)));
}

// False if it is not so small.
bool compute_if_tiny(const Expression& expression, Sink& sink) {
  if (const Expression* driver = tiny_driver(expression)) {
    ask_about_each(*driver, expression, sink);
    return true;
  }
  if (!is_tiny_union(expression)) return false;
  (expression.bounds.reads_listpack ? unite_few_texts : unite_few_integers)(expression.operands,
                                                                            sink);
  return true;
}

}  // namespace

bool Evaluation::step() {
  if (!pass_) {
    if (prepare_some()) return true;
    const bool is_plain = !stages_ && sink_.route().half == Route::Half::kBoth;
    if (is_plain && compute_if_tiny(expression_, sink_)) return false;
    pass_.emplace(expression_, dictionary_, sink_);
  }
  return pass_->step() || (stages_ && stages_->free_some());
}

// False once one pass can compute what the expression has become.
bool Evaluation::prepare_some() {
  if (rounds_) return rounds_->step();
  if (is_staging_) {
    is_staging_ = stages_->step();
    return true;
  }
  if (measure_some()) return true;
  if (!stages_ && Stages::are_needed(expression_)) {
    stages_ =
        std::make_unique<Stages>(expression_, sink_.route(), any_members_wanted(), dictionary_);
    is_staging_ = true;
    measured_ = 0;
    return true;
  }
  if (!are_rounds_worthwhile()) return false;
  rounds_ = std::make_unique<Rounds>(expression_, dictionary_);
  return rounds_->step();
}

// Rounds compute both halves.
bool Evaluation::are_rounds_worthwhile() const {
  const Route& route = sink_.route();
  const bool wants_any = (route.wants_ids() && expression_.bounds.ids != 0) ||
                         (route.wants_strings() && expression_.bounds.strings != 0);
  return wants_any && Rounds::are_worthwhile(expression_);
}

// How many members are enough, whichever they are.
size_t Evaluation::any_members_wanted() const {
  return sink_.route().half == Route::Half::kBoth ? sink_.room() : SIZE_MAX;
}

// Each input costs a cache miss or two. False once all are measured.
bool Evaluation::measure_some() {
  constexpr size_t kOperandsInAStep = 512;
  const size_t end = std::min(measured_ + kOperandsInAStep, expression_.operands.size());
  for (; measured_ < end; ++measured_) measure(expression_.operands[measured_]);
  if (measured_ < expression_.operands.size()) return true;
  measure_from_operands(expression_);
  return false;
}

}  // namespace venn
