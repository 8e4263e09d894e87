#include "venn/replication/history.h"

#include <utility>

#include <fmt/format.h>

namespace venn {

std::string random_id(Random& random) {
  return fmt::format("{:016x}{:016x}{:08x}", random(), random(), random() >> 32);
}

History::History(const Config& config, Random& random, Lineage& lineage)
    : config_(config),
      random_(random),
      lineage_(lineage),
      id_(random_id(random)),
      number_(Lineage::number_of(id_)),
      previous_id_(id_.size(), '0') {}

size_t History::backlog_excess() const {
  return backlog_size_ - std::min(backlog_size_, static_cast<size_t>(config_.repl_backlog_size));
}

bool History::needs_select(size_t database) {
  const bool is_needed = must_select_ || database_ != database;
  must_select_ = false;
  database_ = database;
  return is_needed;
}

void History::append(std::string_view bytes) {
  offset_ += std::ssize(bytes);
  while (!bytes.empty()) {
    if (backlog_.empty() || backlog_.back().size() == kBlockSize)
      backlog_.emplace_back().reserve(kBlockSize);
    const std::string_view part = bytes.substr(0, kBlockSize - backlog_.back().size());
    backlog_.back() += part;
    backlog_size_ += part.size();
    bytes.remove_prefix(part.size());
  }
}

void History::trim(int64_t needed_from) {
  constexpr size_t kBlocksInAStep = 512;
  for (size_t freed = 0; freed < kBlocksInAStep; ++freed) {
    if (backlog_excess() < kBlockSize || first_kept() + int64_t{kBlockSize} > needed_from) return;
    backlog_.pop_front();
    backlog_size_ -= kBlockSize;
  }
}

void History::restrict_next(const Reach& reach) {
  for (const ServerKind kind : {ServerKind::kRedis7, ServerKind::kRedis, ServerKind::kValkey}) {
    if (!reach.includes(kind)) applies_from_.at(static_cast<size_t>(kind)) = offset_ + 1;
  }
}

StreamPosition History::mark_snapshot() {
  is_active_ = is_known_ = true;
  must_select_ = true;
  return {id_, offset_, database_};
}

bool History::can_resume(std::string_view id, int64_t have, ServerKind kind) const {
  const bool shares_history = id == id_ || (id == previous_id_ && have < fork_offset_);
  return is_active_ && shares_history && have >= first_kept() && have <= offset_ &&
         have >= applies_from_.at(static_cast<size_t>(kind));
}

std::string_view History::bytes_after(int64_t have) const {
  const auto at = static_cast<size_t>(have - first_kept());
  return std::string_view(backlog_[at / kBlockSize]).substr(at % kBlockSize);
}

std::optional<StreamPosition> History::resume_point() const {
  if (!is_known_ && offset_ + 1 != fork_offset_) return {};
  return StreamPosition{best_known_id(), offset_, database_};
}

void History::resume(const StreamPosition& position, bool is_replica) {
  restart(position);
  if (is_replica) return;
  fork();
  is_known_ = false;
}

void History::restart(const StreamPosition& position) {
  id_ = position.id;
  number_ = Lineage::number_of(id_);
  offset_ = position.offset;
  database_ = position.database;
  previous_id_.assign(id_.size(), '0');
  fork_offset_ = -1;
  applies_from_ = {};
  is_active_ = is_known_ = true;
  backlog_.clear();
  backlog_size_ = 0;
}

void History::fork(std::string new_id) {
  previous_id_ = std::exchange(id_, std::move(new_id));
  number_ = Lineage::number_of(id_);
  fork_offset_ = offset_ + 1;
  must_select_ = true;
}

}  // namespace venn
