#include "venn/core/algebra/pass.h"

namespace venn {

Pass::Pass(const Expression& expression, const Hasher& hasher, Sink& sink)
    : expression_(expression), hasher_(hasher), sink_(sink) {
  const Bounds& bounds = expression.bounds;
  if (bounds.members == 0) return;
  // Integers are quickest as ids however few they are, and Redis too lists them in ascending order.
  const bool is_all_ids = bounds.strings == 0 && !bounds.reads_listpack;
  const Route& route = sink.route();
  if (bounds.members <= MemberKernels::kMaxMembers && !is_all_ids &&
      route.half == Route::Half::kBoth) {
    plan_.emplace(expression, part_, hasher, memory_);
    return;
  }
  has_ids_left_ = bounds.ids != 0 && route.wants_ids();
  has_strings_left_ = bounds.strings != 0 && route.wants_strings();
  begin_next_part();
}

bool Pass::step() { return plan_ && (step_part(*plan_) || begin_next_part()); }

bool Pass::begin_next_part() {
  plan_.reset();
  if ((!has_ids_left_ && !has_strings_left_) || sink_.room() == 0) return false;
  part_ = has_ids_left_ ? Plan::Part::kIds : Plan::Part::kStrings;
  (has_ids_left_ ? has_ids_left_ : has_strings_left_) = false;
  const bool is_page = sink_.route().is_ordered() && sink_.room() <= kChunkSize;
  plan_.emplace(expression_, part_, hasher_, memory_, is_page);
  stage_ = Stage::kFilling;
  return true;
}

bool Pass::step_part(Plan& plan) {
  const std::span<Plan::Pool> pools = plan.pools();
  if (stage_ == Stage::kFilling) {
    if (pools_filled_ < pools.size()) {
      if (!fill_some(pools[pools_filled_])) ++pools_filled_;
      return true;
    }
    begin_walk(plan);
    stage_ = Stage::kWalking;
  }
  if (stage_ == Stage::kWalking) {
    if (walk_some()) return true;
    sink_.flush();
    walk_ = std::monostate();
    stage_ = Stage::kFreeing;
  }
  constexpr int kPiecesInAStep = 8;
  for (int pieces = 0; pools_filled_ > 0 && pieces < kPiecesInAStep; ++pieces) {
    if (!pools[pools_filled_ - 1].value->table().dismantle_some()) --pools_filled_;
  }
  return pools_filled_ > 0;
}

bool Pass::fill_some(Plan::Pool& pool) {
  Hashtable& table = pool.value->table();
  if (part_ == Plan::Part::kIds) {
    if (!id_pool_) id_pool_ = std::make_unique<IdPool>(pool.sets, table.ids());
    const bool has_enough =
        pool.is_kept_whole && sink_.route().from == 0 && table.size() >= sink_.room();
    if (!has_enough && id_pool_->step()) return true;
    id_pool_.reset();
    return false;
  }
  if (!string_pool_)
    string_pool_ = std::make_unique<StringPool>(pool.sets, pool.total, table.strings());
  if (string_pool_->step()) return true;
  string_pool_.reset();
  return false;
}

void Pass::begin_walk(const Plan& plan) {
  if (part_ == Plan::Part::kAllMembers) {
    walk_.emplace<Walk<MemberPart>>(plan, hasher_, memory_, sink_);
  } else if (part_ == Plan::Part::kIds) {
    walk_.emplace<Walk<IdPart>>(plan, hasher_, memory_, sink_);
  } else {
    walk_.emplace<Walk<StringPart>>(plan, hasher_, memory_, sink_);
  }
}

bool Pass::walk_some() {
  if (part_ == Plan::Part::kAllMembers) return std::get<Walk<MemberPart>>(walk_).step();
  if (part_ == Plan::Part::kIds) return std::get<Walk<IdPart>>(walk_).step();
  return std::get<Walk<StringPart>>(walk_).step();
}

}  // namespace venn
