#pragma once

#include <memory_resource>
#include <span>
#include <vector>

#include "venn/core/algebra/expression.h"
#include "venn/core/arena.h"

namespace venn {

// Fills in the bounds of an expression and of everything in it.
void measure(Expression& expression);
// The same for one whose operands are measured.
void measure_from_operands(Expression& expression);

// How to compute a part of a measured expression's result.
//
// As few inputs as possible are read, the drivers; the others are only asked about candidates.
// Many small inputs that matter only as a union are first united in a pool, which stands in for
// them. So the work follows the total of the inputs, never their number times the largest.
class Plan {
 public:
  enum class Part : uint8_t {
    kAllMembers,  // for a result that is small whatever the inputs hold
    kIds,
    kStrings,
  };

  struct Node {
    bool is_input() const { return operands.empty(); }

    SetView set;
    std::span<Node> operands;
    // Its own scratch space. The next is for its combination with the operands before it.
    uint32_t scratch = 0;
    Operator op = Operator::kUnion;
    bool is_read = false;  // a subtrahend that is cheaper to read than to ask
  };

  struct Pool {
    std::span<const SetView> sets;

    // An empty hashtable, to be filled before the plan is run.
    Value::Ptr value;
    bool is_read;  // and not only asked about candidates
                   // Whether each of its members is in the result.
    bool is_kept_whole = false;
  };

  // A chain alternates between this many scratch spaces, which come first.
  static constexpr uint32_t kChainScratch = 2;

  // The part's bound must not be 0, and the expression must need no stages.
  Plan(const Expression& expression, Part part, Dictionary& dictionary, WorkingMemory& memory,
       bool is_page = false);

  // Of a part that is not kAllMembers.
  IdKind kind() const { return part_ == Part::kStrings ? IdKind::kString : IdKind::kInteger; }
  // The result is the head's members, narrowed by each link of the chain in turn.
  const Node& head() const { return head_; }
  std::span<const Node> chain() const { return chain_; }
  Operator chain_operator() const { return chain_operator_; }

  std::span<const SetView> drivers() const { return drivers_; }
  // Those that are read come first, so that their strings have numbers when the rest are filled.
  std::span<Pool> pools() { return pools_; }
  size_t scratch_count() const { return scratch_count_; }

 private:
  using Operands = std::span<const Expression*>;

  // In place of a number of candidates: the node is read, not asked.
  static constexpr size_t kRead = SIZE_MAX;

  size_t size_of(const Expression& expression) const;
  size_t most_merged() const;
  bool needs_pool(const Expression& expression) const;
  Operands nonempty_operands(const Expression& expression);
  void order_intersection(Operands& operands) const;
  Node plan(const Expression& expression, size_t candidates);
  Node plan_set(SetView set, size_t candidates);
  Node plan_pool(Operands inputs, size_t candidates);
  Node plan_each(Operator op, Operands operands, size_t candidates);
  Node* plan_alternatives(Operands operands, size_t small, size_t candidates, Node* out);
  void assign_scratch(Node& node);

  Part part_;
  bool is_page_;
  Dictionary& dictionary_;
  Arena arena_;
  std::pmr::vector<SetView> drivers_;
  std::vector<Pool> pools_;
  Node head_;
  std::span<Node> chain_;
  Operator chain_operator_ = Operator::kIntersection;
  uint32_t scratch_count_ = kChainScratch;
};

}  // namespace venn
