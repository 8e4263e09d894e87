#include "venn/core/algebra/pass.h"

namespace venn {

Pass::Pass(const Expression& expression, Dictionary& dictionary, Sink& sink)
    : expression_(expression), dictionary_(dictionary), sink_(sink) {
  const Bounds& bounds = expression.bounds;
  if (bounds.members == 0) return;
  // Ids are quickest however few they are, and Redis too lists integers in ascending order.
  const Route& route = sink.route();
  if (bounds.members <= MemberKernels::kMaxMembers && bounds.reads_listpack &&
      route.half == Route::Half::kBoth) {
    plan_.emplace(expression, part_, dictionary, memory_);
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
  plan_.emplace(expression_, part_, dictionary_, memory_, is_page);
  stage_ = Stage::kFilling;
  return true;
}

bool Pass::step_part(Plan& plan) {
  const std::span<Plan::Pool> pools = plan.pools();
  if (stage_ == Stage::kFilling) {
    if (pools_filled_ < pools.size()) {
      if (!fill_some(pools[pools_filled_], plan.kind())) ++pools_filled_;
      return true;
    }
    begin_walk(plan);
    stage_ = Stage::kWalking;
  }
  if (stage_ == Stage::kWalking) {
    if (walk_some()) return true;

    walk_ = std::monostate();
    stage_ = Stage::kFreeing;
  }
  constexpr int kPiecesInAStep = 8;
  for (int pieces = 0; pools_filled_ > 0 && pieces < kPiecesInAStep; ++pieces) {
    if (!pools[pools_filled_ - 1].value->table().dismantle_some()) --pools_filled_;
  }
  return pools_filled_ > 0;
}

bool Pass::fill_some(Plan::Pool& pool, IdKind kind) {
  if (!id_pool_) {
    const bool takes_any = pool.is_kept_whole && !sink_.route().is_ordered();
    const bool takes_lowest = pool.is_kept_whole && sink_.route().from == 0;
    const IdPool::Options options{kind, pool.is_read, takes_any ? sink_.room() : SIZE_MAX,
                                  takes_lowest ? sink_.room() : SIZE_MAX};
    id_pool_ =
        std::make_unique<IdPool>(pool.sets, options, dictionary_, pool.value->table().half(kind));
  }
  if (id_pool_->step()) return true;
  id_pool_.reset();
  return false;
}

void Pass::begin_walk(const Plan& plan) {
  if (part_ == Plan::Part::kAllMembers) {
    walk_.emplace<Walk<MemberPart>>(plan, dictionary_, memory_, sink_);
  } else {
    walk_.emplace<Walk<IdPart>>(plan, dictionary_, memory_, sink_);
  }
}

bool Pass::walk_some() {
  if (part_ == Plan::Part::kAllMembers) return std::get<Walk<MemberPart>>(walk_).step();
  return std::get<Walk<IdPart>>(walk_).step();
}

}  // namespace venn
