#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "venn/core/algebra/plan.h"
#include "venn/core/algebra/sink.h"
#include "venn/core/algebra/window.h"

namespace venn {

// Runs a plan whose pools are filled, window by window, with the kernels of its part (parts.h).
template <typename Part>
class Walk {
 public:
  Walk(const Plan& plan, const Dictionary& dictionary, WorkingMemory& memory, Sink& sink)
      : plan_(plan),
        part_(plan, sink.route(), dictionary, memory),
        sink_(sink),
        scratch_(&memory.resource()),
        max_share_(std::clamp(2 * kWindowWork / (plan.scratch_count() - Plan::kChainScratch),
                              kMinShare, kWindowWork / 2)),
        // A sink that wants few members gets small windows, which widen if those are hard to find.
        share_(sink.route().is_ordered() ? kMinShare
                                         : std::clamp(sink.room(), kMinShare, max_share_)),
        position_(sink.route().start()) {
    scratch_.reserve(plan.scratch_count());
    while (scratch_.size() < plan.scratch_count()) scratch_.push_back(memory.arena());
  }

  // False once there is no more to do. A window with a long chain may take several steps.
  bool step() {
    for (work_ = 0; work_ < kStepWork;) {
      if (!is_in_window_ && !begin_window()) return false;
      if (!follow_chain() || !part_.deliver(result_, sink_, work_)) return true;
      is_in_window_ = false;
      if (!pass_window() || sink_.room() == 0) return false;
    }
    return true;
  }

 private:
  using Block = typename Part::Block;
  using Node = Plan::Node;

  // Work is counted in texts read or asked about. Reaching a set at all costs a few of them.
  static constexpr size_t kStepWork = 2048;
  static constexpr size_t kWindowWork = 4096;
  static constexpr size_t kVisitWork = 24;
  static constexpr size_t kMinShare = 16;

  bool begin_window() {
    const auto window = part_.next_window(position_, share_);
    if (!window) return false;
    window_ = *window;
    share_ = std::min(2 * share_, max_share_);
    result_ = evaluate(plan_.head());
    chain_ = plan_.chain();
    is_in_window_ = true;
    return true;
  }

  // False if it was the last.
  bool pass_window() {
    const bool descends = sink_.route().descends;
    position_ = descends ? window_.first - 1 : window_.last + 1;
    return descends ? window_.first != 0 : window_.last != UINT64_MAX;
  }

  // False if it paused.
  bool follow_chain() {
    for (; !chain_.empty() && !result_.empty(); chain_ = chain_.subspan(1)) {
      if (work_ >= 2 * kStepWork) return false;
      const Node& link = chain_.front();
      if (!link.is_input()) {
        result_ = narrow(plan_.chain_operator(), result_, link);
      } else {
        turn_ = (turn_ + 1) % Plan::kChainScratch;
        result_ =
            count_last_link() ? Block() : filter(plan_.chain_operator(), result_, link.set, turn_);
      }
    }
    return true;
  }

  // Some kernels can count a result without writing it. False if they have not.
  bool count_last_link() {
    if constexpr (requires { &Part::count; }) {
      if (chain_.size() > 1 || sink_.use() != Sink::Use::kCounts) return false;
      work_ += kVisitWork + Part::work_of(result_);
      sink_.put_count(
          part_.count(plan_.chain_operator(), result_, chain_.front().set, scratch_[turn_]));
      return true;
    } else {
      return false;
    }
  }

  // The node's members in the window.
  Block evaluate(const Node& node) {
    if (node.is_input()) {
      const Block members = part_.read(node.set, window_, scratch_[node.scratch]);
      work_ += kVisitWork + Part::work_of(members);
      return members;
    }
    if (keeps_right_only(node.op))
      return fold(node.op, node.operands, [&](const Node& operand) { return evaluate(operand); });
    Block result = evaluate(node.operands.front());
    for (const Node& operand : node.operands.subspan(1)) result = narrow(node.op, result, operand);
    return result;
  }

  // The candidates that are in the node (an intersection), or not in it (a difference).
  Block narrow(Operator op, const Block& candidates, const Node& node) {
    if (candidates.empty()) return candidates;
    if (node.is_input()) return filter(op, candidates, node.set, node.scratch);
    if (node.is_read) return combine(op, candidates, evaluate(node), node.scratch);
    const auto inside = [&](const Node& operand) {
      return narrow(Operator::kIntersection, candidates, operand);
    };
    Block found;
    if (keeps_right_only(node.op)) {
      found = fold(node.op, node.operands, inside);
    } else {
      found = inside(node.operands.front());
      for (const Node& operand : node.operands.subspan(1)) found = narrow(node.op, found, operand);
    }
    return op == Operator::kIntersection ? found : combine(op, candidates, found, node.scratch);
  }

  // Combines by halves, so that a member passes through few merges however many operands there are.
  template <typename BlockOf>
  Block fold(Operator op, std::span<const Node> operands, const BlockOf& block_of) {
    if (operands.size() == 1) return block_of(operands.front());
    const size_t half = operands.size() / 2;
    const Block left = fold(op, operands.first(half), block_of);
    const Block right = fold(op, operands.subspan(half), block_of);
    return combine(op, left, right, operands[half].scratch + 1);
  }

  Block filter(Operator op, const Block& candidates, SetView set, size_t scratch) {
    work_ += kVisitWork + Part::work_of(candidates);
    return part_.filter(op, candidates, set, scratch_[scratch]);
  }

  Block combine(Operator op, const Block& left, const Block& right, size_t scratch) {
    return part_.combine(op, left, right, scratch_[scratch]);
  }

  const Plan& plan_;
  Part part_;
  Sink& sink_;
  std::pmr::vector<Arena> scratch_;
  size_t max_share_;
  size_t share_;
  uint64_t position_;  // where the next window begins
  size_t work_ = 0;

  Window window_{};
  bool is_in_window_ = false;
  Block result_;
  std::span<const Node> chain_;  // the links that `result_` has yet to pass
  size_t turn_ = 0;
};

}  // namespace venn
