#include "venn/replication/stream.h"

#include "venn/resp/request_parser.h"

namespace venn {

void ReplicationStream::add_effects(size_t database, std::string_view effects,
                                    bool as_transaction) {
  if (history_.needs_select(database)) add_command({"SELECT", std::to_string(database)});
  if (as_transaction) add_command({"MULTI"});
  add_bytes(effects);
  if (as_transaction) add_command({"EXEC"});
}

void ReplicationStream::add_bytes(std::string_view bytes) {
  history_.append(bytes);
  replicas_.feed();
}

void ReplicationStream::pass_on(std::string_view bytes, const Reach& reach) {
  if (reach != Reach()) restrict_next(reach);
  add_bytes(bytes);
}

void ReplicationStream::restrict_next(const Reach& reach) {
  history_.restrict_next(reach);
  replicas_.close_beyond(reach);
}

void ReplicationStream::ask_for_acknowledgements() {
  if (takes_own_effects()) add_command({"REPLCONF", "GETACK", "*"});
}

void ReplicationStream::ping_if_due(int64_t steady_milliseconds) {
  if (replicas_.attached().empty()) pinged_at_ = steady_milliseconds;
  const bool is_due = steady_milliseconds - pinged_at_ >= config_.repl_ping_replica_period * 1000;
  if (!is_due || !takes_own_effects()) return;
  pinged_at_ = steady_milliseconds;
  add_command({"PING"});
}

void ReplicationStream::add_command(std::initializer_list<std::string_view> words) {
  std::string bytes;
  encode_request(bytes, words);
  add_bytes(bytes);
}

}  // namespace venn
