#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "venn/core/algebra/expression.h"
#include "venn/core/algebra/sink.h"
#include "venn/core/algebra/window.h"

namespace venn {

// Evaluates an expression over one half (ids or strings) of its tables, window by window.
// As few tables as possible are read, the drivers; the others are only asked about candidates.
template <typename Kernels>
class Plan {
 public:
  explicit Plan(const Expression& expression) : root_(plan(expression)) {
    if (root_.size != 0) find_drivers(root_);
    finished_ = drivers_.empty();
  }

  // Evaluates one window. False when there was none left.
  bool step(Sink& sink) {
    // A sink that wants few members gets small windows, which widen if those are hard to find.
    if (share_ == 0) share_ = std::max(sink.room(), kMinShare);
    share_ = std::min(share_, std::max(kWindowWork / std::max<size_t>(tables_, 1), kMinShare));
    const auto window =
        finished_ ? std::nullopt : Kernels::next_window(drivers_, position_, share_);
    if (!window) return false;
    window_ = *window;
    sink.put(evaluate(root_));
    position_ = window_.last + 1;
    finished_ = position_ == 0;
    share_ *= 2;
    return true;
  }

 private:
  using Block = typename Kernels::Block;
  using Table = typename Kernels::Table;

  static constexpr size_t kWindowWork = 4096;
  static constexpr size_t kMinShare = 16;

  struct Node {
    Operator op = Operator::kUnion;
    std::vector<Node> operands;
    const Table* table = nullptr;
    size_t size = 0;       // the most members it can have
    bool is_read = false;  // a subtrahend that is cheaper to read than to ask
    typename Kernels::Scratch own;
    typename Kernels::Scratch joined;  // for its combination with the operands before it
  };

  Node plan(const Expression& expression) {
    Node node;
    node.op = expression.op;
    if (expression.table != nullptr) {
      node.table = &Kernels::half_of(*expression.table);
      node.size = node.table->size();
      tables_ += node.size != 0 ? 1U : 0U;
    }
    for (const Expression& operand : expression.operands) {
      Node planned = plan(operand);
      if (planned.size != 0) {
        node.size += planned.size;
        node.operands.push_back(std::move(planned));
      } else if (node.op == Operator::kIntersection ||
                 (node.op == Operator::kDifference && node.operands.empty())) {
        return {};
      }
    }
    if (node.operands.empty()) return node;
    if (node.op == Operator::kIntersection) std::ranges::sort(node.operands, {}, &Node::size);
    if (node.op == Operator::kDifference) gather_small_subtrahends(node.operands);
    if (!keeps_right_only(node.op)) node.size = node.operands.front().size;
    return node;
  }

  // Asking each of many small sets about every candidate would cost their number times its size.
  static void gather_small_subtrahends(std::vector<Node>& operands) {
    const size_t small = operands.front().size / 8;
    const auto first = std::partition(operands.begin() + 1, operands.end(),
                                      [&](const Node& node) { return node.size > small; });
    if (operands.end() - first < 2) return;
    Node all;
    all.is_read = true;
    all.operands.assign(std::make_move_iterator(first), std::make_move_iterator(operands.end()));
    operands.erase(first, operands.end());
    operands.push_back(std::move(all));
  }

  void find_drivers(const Node& node) {
    if (node.table != nullptr) drivers_.push_back(node.table);
    for (const Node& operand : node.operands) {
      if (&operand == node.operands.data() || keeps_right_only(node.op) || operand.is_read)
        find_drivers(operand);
    }
  }

  // The node's members in the window.
  Block evaluate(Node& node) {
    if (node.table != nullptr) return Kernels::read(*node.table, window_, node.own);
    if (keeps_right_only(node.op))
      return fold(node.op, node.operands, [&](Node& operand) { return evaluate(operand); });
    Block result = evaluate(node.operands.front());
    for (Node& operand : std::span(node.operands).subspan(1)) {
      result = operand.is_read
                   ? Kernels::combine(node.op, result, evaluate(operand), window_, operand.joined)
                   : narrow(node.op, result, operand);
    }
    return result;
  }

  // The candidates that are in the node (an intersection), or not in it (a difference).
  Block narrow(Operator op, Block candidates, Node& node) {
    if (candidates.empty()) return candidates;
    if (node.table != nullptr)
      return Kernels::filter(op, candidates, *node.table, window_, node.own);
    const auto inside = [&](Node& operand) {
      return narrow(Operator::kIntersection, candidates, operand);
    };
    Block found;
    if (keeps_right_only(node.op)) {
      found = fold(node.op, node.operands, inside);
    } else {
      found = inside(node.operands.front());
      for (Node& operand : std::span(node.operands).subspan(1))
        found = narrow(node.op, found, operand);
    }
    return op == Operator::kIntersection
               ? found
               : Kernels::combine(op, candidates, found, window_, node.own);
  }

  // Combines by halves, so that a member passes through few merges however many operands there are.
  template <typename BlockOf>
  Block fold(Operator op, std::span<Node> operands, const BlockOf& block_of) {
    if (operands.size() == 1) return block_of(operands.front());
    const size_t half = operands.size() / 2;
    const Block left = fold(op, operands.first(half), block_of);
    const Block right = fold(op, operands.subspan(half), block_of);
    return Kernels::combine(op, left, right, window_, operands[half].joined);
  }

  size_t tables_ = 0;
  Node root_;
  std::vector<const Table*> drivers_;
  Window window_{};
  uint64_t position_ = 0;
  size_t share_ = 0;
  bool finished_ = false;
};

}  // namespace venn
