#include "venn/commands/replication/stream.h"

#include "venn/commands/engine.h"
#include "venn/resp/request_parser.h"

namespace venn {

ReplicationStream::ReplicationStream(Engine& engine)
    : engine_(engine), id_(engine.random_id()), previous_id_(id_.size(), '0') {}

bool ReplicationStream::takes_own_effects() const {
  return is_active_ && !engine_.config.replicaof;
}

void ReplicationStream::add_effects(size_t in_database, std::string_view effects,
                                    bool as_transaction) {
  if (std::exchange(must_select_, false) || database != in_database)
    add_command({"SELECT", std::to_string(in_database)});
  database = in_database;
  if (as_transaction) add_command({"MULTI"});
  add_bytes(effects);
  if (as_transaction) add_command({"EXEC"});
}

void ReplicationStream::add_command(std::initializer_list<std::string_view> words) {
  std::string bytes;
  encode_request(bytes, words);
  add_bytes(bytes);
}

void ReplicationStream::add_bytes(std::string_view bytes) {
  offset_ += std::ssize(bytes);
  engine_.replicas.send(bytes);
  while (!bytes.empty()) {
    if (backlog_.empty() || backlog_.back().size() == kBlockSize)
      backlog_.emplace_back().reserve(kBlockSize);
    const std::string_view part = bytes.substr(0, kBlockSize - backlog_.back().size());
    backlog_.back() += part;
    backlog_size_ += part.size();
    bytes.remove_prefix(part.size());
    while (backlog_size_ >= static_cast<size_t>(engine_.config.repl_backlog_size) + kBlockSize) {
      backlog_size_ -= kBlockSize;
      backlog_.pop_front();
    }
  }
}

StreamPosition ReplicationStream::mark_snapshot() {
  is_active_ = true;
  must_select_ = true;
  return {id_, offset_, database};
}

std::optional<std::string> ReplicationStream::bytes_after(std::string_view id, int64_t have) const {
  const bool shares_history = id == id_ || (id == previous_id_ && have < fork_offset_);
  if (!is_active_ || !shares_history || have > offset_ ||
      have < offset_ - static_cast<int64_t>(backlog_size_))
    return {};
  size_t skipped = backlog_size_ - static_cast<size_t>(offset_ - have);
  std::string bytes;
  for (const std::string& block : backlog_) {
    if (skipped < block.size()) bytes.append(block, skipped);
    skipped -= std::min(skipped, block.size());
  }
  return bytes;
}

void ReplicationStream::restart(const StreamPosition& position) {
  id_ = position.id;
  offset_ = position.offset;
  database = position.database;
  previous_id_.assign(id_.size(), '0');
  fork_offset_ = -1;
  is_active_ = true;
  backlog_.clear();
  backlog_size_ = 0;
}

void ReplicationStream::fork(std::string new_id) {
  previous_id_ = std::exchange(id_, std::move(new_id));
  fork_offset_ = offset_ + 1;
  must_select_ = true;
}

}  // namespace venn
