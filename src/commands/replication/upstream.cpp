#include "venn/commands/replication/upstream.h"

#include <fmt/format.h>

#include "venn/commands/engine.h"
#include "venn/commands/session.h"

namespace venn {

void Upstream::follow(std::optional<Address> primary) {
  // Within a transaction, what came before belongs to the old role.
  engine_.journal.commit();
  if (!primary && engine_.config.replicaof) engine_.stream.fork(engine_.random_id());
  engine_.log.notice(primary ? fmt::format("Following the primary {}, port {}",
                                           quote(primary->host), primary->port)
                             : "Now a primary");
  engine_.config.replicaof = std::move(primary);
  ++generation;
  drop_link();
  state = State::kDown;
  down_since.reset();
  // Replicas reconnect to learn the new history, and mostly resume.
  engine_.replicas.close_all();
  engine_.scheduler.restart_jobs();
}

void Upstream::halt(std::string_view cause) {
  engine_.log.warning(fmt::format("Replication has stopped: {}", cause));
  drop_link();
  state = State::kHalted;
  halt_cause = cause;
  was_skipping_at_halt_ = engine_.config.skip_foreign_types;
  // Part of a transaction may have been applied, and resuming would only meet the cause again.
  // Under a history that nobody knows, the next sync is a full one.
  engine_.stream.restart({engine_.random_id(), engine_.stream.offset(), 0});
}

void Upstream::drop_link() {
  if (primary_ == nullptr) return;
  std::exchange(primary_, nullptr)->close();
  unapplied_.clear();
  state = State::kDown;
  down_since = engine_.timer.steady_milliseconds();
}

void Upstream::load_snapshot(File& snapshot, StreamPosition position,
                             const std::function<void()>& on_progress) {
  engine_.scheduler.restart_jobs();
  position.database = engine_.persistence.import_snapshot(snapshot, [&](uint64_t, uint64_t) {
    if (on_progress) on_progress();
  });
  engine_.replicas.close_all();
  engine_.stream.restart(position);
}

void Upstream::resume(std::string_view primary_id) {
  if (primary_id.empty() || primary_id == engine_.stream.id()) return;
  engine_.stream.fork(std::string(primary_id));
  engine_.replicas.close_all();
}

void Upstream::attach(Session& primary) {
  primary_ = &primary;
  primary.db = &engine_.keyspace[engine_.stream.database];
  state = State::kUp;
  acknowledge();
}

void Upstream::detach(Session& session) {
  if (&session != primary_) return;
  engine_.log.notice("The link to the primary is down");
  drop_link();
}

void Upstream::on_applied(std::string_view bytes) {
  if (primary_->transaction) {
    unapplied_ += bytes;
    return;
  }
  if (!unapplied_.empty()) engine_.stream.add_bytes(std::exchange(unapplied_, {}));
  engine_.stream.add_bytes(bytes);
  engine_.stream.database = primary_->db->index();
}

void Upstream::acknowledge() {
  if (primary_ == nullptr) return;
  std::string bytes;
  encode_request(bytes, {"REPLCONF", "ACK", std::to_string(engine_.stream.offset())});
  primary_->push(bytes);
}

void Upstream::each_second() {
  if (state == State::kHalted && engine_.config.skip_foreign_types && !was_skipping_at_halt_)
    state = State::kDown;
  if (primary_ == nullptr) return;
  const int64_t silence = engine_.timer.steady_milliseconds() - primary_->active_at;
  if (silence > engine_.config.repl_timeout * 1000 && !primary_->is_suspended) {
    engine_.log.warning("The primary timed out");
    drop_link();
  }
  acknowledge();
}

}  // namespace venn
