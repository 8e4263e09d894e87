#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "venn/core/algebra/id_pool.h"
#include "venn/core/algebra/parts.h"
#include "venn/core/algebra/walk.h"

namespace venn {

// Computes a measured expression into a sink. For each part of the result in turn, it makes a plan,
// fills its pools, walks it, and frees the pools.
class Pass {
 public:
  Pass(const Expression& expression, Dictionary& dictionary, Sink& sink);
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  // False once the result is complete.
  bool step();

 private:
  enum class Stage : uint8_t { kFilling, kWalking, kFreeing };

  bool begin_next_part();
  bool step_part(Plan& plan);
  bool fill_some(Plan::Pool& pool, IdKind kind);
  void begin_walk(const Plan& plan);
  bool walk_some();

  const Expression& expression_;
  Dictionary& dictionary_;
  Sink& sink_;
  WorkingMemory memory_;

  std::optional<Plan> plan_;
  Plan::Part part_ = Plan::Part::kAllMembers;
  bool has_ids_left_ = false;
  bool has_strings_left_ = false;
  Stage stage_ = Stage::kFilling;
  size_t pools_filled_ = 0;
  std::unique_ptr<IdPool> id_pool_;

  std::variant<std::monostate, Walk<MemberPart>, Walk<IdPart>> walk_;
};

}  // namespace venn
