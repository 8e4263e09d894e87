// The half of Replicas that takes a snapshot from a child's pipe to their links. No disk is used.
#include <algorithm>
#include <array>
#include <functional>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/replication/replicas.h"
#include "venn/resp/messages.h"
#include "venn/resp/output_buffer.h"

namespace venn {

// One snapshot serves all who are queued for the same form of it as the first.
void Replicas::start_due_snapshot() {
  using enum Replica::State;
  const auto first = std::ranges::find(replicas_, kQueued, &Replica::state);
  if (first == replicas_.end() || export_ || persistence_.is_busy()) return;
  const auto form_for = [&](const Replica& replica) {
    const bool is_venn = replica.kind == ServerKind::kVenn;
    const bool needs_own_dialect = replica.is_server && replica.kind == ServerKind::kValkey &&
                                   persistence_.has_field_deadlines();
    return std::tuple(is_venn ? SnapshotFormat::kVenn : SnapshotFormat::kRdb,
                      needs_own_dialect ? rdb::Dialect::kValkey : rdb::Dialect::kRedis,
                      gets_eof_mark(replica));
  };
  const auto form = form_for(*first);
  const StreamPosition position = history_.mark_snapshot();
  for (Replica& replica : replicas_) {
    if (replica.state != kQueued || form_for(replica) != form) continue;
    if (!why_no_full_sync(replica).empty()) {  // the cause arose while it waited
      replica.state = kIntroducing;
      replica.link->close();
      continue;
    }
    replica.state = kSnapshotting;
    replica.fed = position.offset;
    if (replica.speaks_psync)
      replica.link->send(
          encode_status(fmt::format("FULLRESYNC {} {}", position.id, position.offset)));
  }
  const auto [format, dialect, is_marked] = form;
  Export& started =
      export_.emplace(Export{nullptr, is_marked ? random_id(environment_.random) : ""});
  try {
    started.output =
        persistence_.start_export({format, position, false, dialect}, !is_marked,
                                  [&started](const auto& failure) { started.outcome = failure; });
  } catch (const StorageError& error) {
    end_export(error.what());
  }
  relay_snapshot();
}

void Replicas::relay_snapshot() {
  if (!export_) return;
  const Export& current = *export_;
  std::vector<std::reference_wrapper<Replica>> receivers;
  std::ranges::copy_if(replicas_, std::back_inserter(receivers), &Replica::awaits_snapshot);
  if (receivers.empty()) {
    if (!current.outcome) persistence_.cancel_export();
    export_.reset();
    return;
  }
  std::array<char, OutputBuffer::kChunkSize> part;
  const auto is_full = [](const Replica& each) { return each.link->unsent() >= Replica::kWindow; };
  for (size_t relayed = 0;
       relayed < Replica::kWindow && std::ranges::none_of(receivers, is_full);) {
    const std::optional<size_t> count = current.output->read(part);
    // Only the child's end tells a whole snapshot from one that was cut short.
    if (!count && current.outcome) end_export(Background::Failure(*current.outcome));
    if (!count || *count == 0) return;
    relayed += *count;
    for (Replica& replica : receivers) {
      if (replica.link->unsent() == 0) replica.heard_at = now();
      const bool is_first = replica.state == Replica::State::kSnapshotting;
      replica.state = Replica::State::kReceiving;
      if (is_first && !current.eof_mark.empty())
        replica.link->send(encode_snapshot_header(0, current.eof_mark));
      replica.link->send({part.data(), *count});
    }
  }
}

void Replicas::end_export(const Background::Failure& failure) {
  const std::string eof_mark = export_ ? export_->eof_mark : "";
  export_.reset();
  if (!failure.empty()) log_.warning(fmt::format("Cannot send replicas a snapshot: {}", failure));
  for (Replica& replica : replicas_) {
    if (!replica.awaits_snapshot()) continue;
    if (!failure.empty()) {
      replica.link->close();
      continue;
    }
    replica.link->send(eof_mark);
    replica.state = Replica::State::kLoading;
    replica.heard_at = now();
    if (!replica.wants_stream) {
      replica.link->close_after_sending();
    } else if (eof_mark.empty()) {
      go_online(replica);
    }
  }
}

}  // namespace venn
