#include "venn/replication/history.h"

#include <utility>

#include <fmt/format.h>

namespace venn {

std::string random_id(Random& random) {
  return fmt::format("{:016x}{:016x}{:08x}", random(), random(), random() >> 32);
}

History::History(const Config& config, Random& random)
    : config_(config), random_(random), id_(random_id(random)), previous_id_(id_.size(), '0') {}

bool History::needs_select(size_t database) {
  const bool is_needed = must_select_ || database_ != database;
  must_select_ = false;
  database_ = database;
  return is_needed;
}

void History::append(std::string_view bytes) {
  offset_ += std::ssize(bytes);
  const auto kept = static_cast<size_t>(config_.repl_backlog_size);
  while (!bytes.empty()) {
    if (backlog_.empty() || backlog_.back().size() == kBlockSize)
      backlog_.emplace_back().reserve(kBlockSize);
    const std::string_view part = bytes.substr(0, kBlockSize - backlog_.back().size());
    backlog_.back() += part;
    backlog_size_ += part.size();
    bytes.remove_prefix(part.size());
    for (; backlog_size_ >= kept + kBlockSize; backlog_size_ -= kBlockSize) backlog_.pop_front();
  }
}

void History::restrict_next(const Reach& reach) {
  for (const ServerKind kind : {ServerKind::kRedis, ServerKind::kValkey}) {
    if (!reach.includes(kind)) applies_from_.at(static_cast<size_t>(kind)) = offset_ + 1;
  }
}

StreamPosition History::mark_snapshot() {
  is_active_ = true;
  must_select_ = true;
  return {id_, offset_, database_};
}

std::optional<std::string> History::bytes_after(std::string_view id, int64_t have,
                                                ServerKind kind) const {
  if (have < applies_from_.at(static_cast<size_t>(kind))) return {};
  const bool shares_history = id == id_ || (id == previous_id_ && have < fork_offset_);
  const int64_t first_kept = offset_ - static_cast<int64_t>(backlog_size_);
  if (!is_active_ || !shares_history || have > offset_ || have < first_kept) return {};
  auto skipped = static_cast<size_t>(have - first_kept);
  std::string bytes;
  for (const std::string& block : backlog_) {
    if (skipped < block.size()) bytes.append(block, skipped);
    skipped -= std::min(skipped, block.size());
  }
  return bytes;
}

void History::restart(const StreamPosition& position) {
  id_ = position.id;
  offset_ = position.offset;
  database_ = position.database;
  previous_id_.assign(id_.size(), '0');
  fork_offset_ = -1;
  applies_from_ = {};
  is_active_ = true;
  backlog_.clear();
  backlog_size_ = 0;
}

void History::fork(std::string new_id) {
  previous_id_ = std::exchange(id_, std::move(new_id));
  fork_offset_ = offset_ + 1;
  must_select_ = true;
}

}  // namespace venn
