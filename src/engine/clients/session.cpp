#include "venn/engine/clients/session.h"

#include <fmt/format.h>

namespace venn {

Session::Session(const Context& context, ClientConnection& connection, Role role,
                 Database& database)
    : caller(role, database),
      outbox({context.config, context.timer, context.stats, context.log}, caller, connection),
      created_at(context.timer.current_steady_milliseconds()),
      context_(context),
      connection_(connection) {
  outbox.active_at = created_at;
  execution_.locks.wake = [this] { context_.scheduler.unpark(*this); };
}

Session::~Session() {
  context_.dispatcher.abandon(execution_);
  context_.scheduler.remove(*this);
  context_.acknowledgements.forget(outbox);
  context_.replication.replicas.remove(outbox);
  context_.replication.upstream.detach(outbox);
  if (caller.role == Role::kPrimary) context_.scheduler.wake_all();  // for a change of role
  context_.budget.recount(counted_, {});
}

void Session::finish_transaction() {
  while (execution_.must_finish()) run_request();
}

// A block can be too large for every gap in the address space, though the budget has room for it.
std::span<char> Session::input_space() try {
  return input().space();
} catch (const std::bad_alloc&) {
  refuse_input_for_memory();
  return {};
}

void Session::on_input(size_t received) {
  ++context_.stats.reads;
  context_.stats.bytes_in += received;
  if (caller.role == Role::kPrimary) context_.stats.bytes_from_primary += received;
  totals.bytes_in += received;
  context_.timer.begin_slice();
  outbox.active_at = context_.timer.steady_milliseconds();
  recount_bytes();
  run_requests();
}

void Session::on_turn() {
  // Its socket goes unread meanwhile, which must not look like silence.
  outbox.active_at = context_.timer.steady_milliseconds();
  run_requests();
  connection_.wake();
}

void Session::on_sent(size_t count) {
  outbox.consume(count);
  ++context_.stats.writes;
  context_.stats.bytes_out += count;
  totals.bytes_out += count;
  if (caller.role == Role::kReplica) {
    context_.stats.bytes_to_replicas += count;
    context_.replication.replicas.on_sent(outbox);
  } else if (caller.role != Role::kPrimary) {
    outbox.active_at = context_.timer.steady_milliseconds();
  }
  recount_bytes();
}

// Until the input, or the slice, is used up.
void Session::run_requests() {
  const auto most = static_cast<size_t>(context_.config.client_reply_limit);
  if (!has_job())
    caller.reply.set_limit(caller.reads_replies() ? std::min(most, context_.budget.allowance())
                                                  : SIZE_MAX);
  const auto may_run = [&] {
    return (outbox.is_open() && !context_.availability.has_stopped) || execution_.must_finish();
  };
  Progress progress = Progress::kDone;
  while (progress == Progress::kDone && may_run() && next_request()) {
    progress = run_request();
    if (progress != Progress::kDone) break;
    if (caller.output.size() > Outbox::kAlwaysAllowed) {
      outbox.enforce_limit(outbox.unsent());
      recount_bytes();
    }
    if (context_.timer.is_slice_over() && !pipeline_.is_drained()) progress = Progress::kYielded;
  }
  if (progress == Progress::kYielded) context_.scheduler.yield(*this);
  if (progress == Progress::kWaiting) context_.scheduler.sleep(*this);
  if (progress == Progress::kQueued) context_.scheduler.park(*this);
  pipeline_.release_if_large();
  recount_bytes();
  check_input_limit();
}

bool Session::next_request() {
  if (pipeline_.has_request()) return true;
  const Config& config = context_.config;
  const int64_t max_bulk =
      caller.applies_effects() ? int64_t{Value::kMaxPayload} : config.proto_max_bulk_len;
  const Sender sender = caller.applies_effects() ? Sender::kServer : Sender::kClient;
  try {
    return pipeline_.parse_batch(context_.commands, *caller.db, {max_bulk, !caller.needs_auth()},
                                 sender);
  } catch (const ProtocolError& error) {
    context_.log.verbose(
        fmt::format("Closing client {}: {}", outbox.address(), quote(error.what())));
    if (caller.role != Role::kPrimary) {
      const std::string text = std::string("ERR ") + error.what();
      context_.stats.count_error(text);
      caller.reply.error(text);
    }
    outbox.close_after_sending();
  } catch (const std::bad_alloc&) {
    refuse_input_for_memory();
  }
  return false;
}

Progress Session::run_request() {
  const Request& request = pipeline_.front();
  const uint64_t reply_start = has_job() ? execution_.reply_start() : caller.reply.position();
  const bool reads_replies = caller.reads_replies();
  outbox.enter_reply();
  const Progress progress =
      request.words.empty()
          ? Progress::kDone
          : context_.dispatcher.advance(caller, execution_, request, must_time(request));
  if (progress != Progress::kDone) {
    has_job() ? outbox.pause_reply(reply_start) : outbox.end_reply();
    return progress;
  }

  const bool has_written = std::exchange(execution_.has_changed_data, false);
  ++totals.requests;
  if (!reads_replies || replies_to_drop != 0) {
    caller.reply.discard_from(reply_start);
    if (replies_to_drop != 0) --replies_to_drop;
  } else if (has_written && !request.command->has(kRead)) {
    context_.acknowledgements.hold(outbox, reply_start);
    outbox.excuse(reply_start);
  }
  outbox.end_reply();
  if (caller.role == Role::kPrimary) {
    context_.replication.upstream.on_applied(outbox, request.words, request.bytes,
                                             caller.transaction.has_value(), caller.db->index());
    if (has_written) context_.replication.history.note_write();
  }
  pipeline_.pop();
  return Progress::kDone;
}

// A look at the clock costs as much as a brief command, so a run of one such command shares a look.
// That blurs nothing unless SLOWLOG wants to hear of the briefest delays.
bool Session::must_time(const Request& request) const {
  constexpr size_t kShortRequest = 256;
  constexpr uint64_t kFineMicroseconds = 1000;
  const auto slow = static_cast<uint64_t>(context_.config.slowlog_log_slower_than);
  return !pipeline_.repeats_command() || !request.command->has(kBrief) ||
         request.bytes.size() > kShortRequest || slow < kFineMicroseconds;
}

void Session::check_input_limit() {
  if (caller.applies_effects() || !outbox.is_open()) return;
  const size_t waiting = input().size() + (caller.transaction ? caller.transaction->bytes : 0);
  if (waiting > OutputBuffer::kChunkSize && !context_.budget.fits(pipeline_.coming_growth())) {
    refuse_input_for_memory();
  } else if (std::cmp_greater(waiting, context_.config.client_query_buffer_limit)) {
    context_.log.warning(fmt::format(
        "Closing client {}: its input is over client-query-buffer-limit", outbox.address()));
    ++context_.stats.input_limit_closes;
    outbox.close();
  }
}

void Session::refuse_input_for_memory() {
  context_.log.warning(
      fmt::format("Closing client {}: its input is over the memory ceiling", outbox.address()));
  ++context_.stats.input_limit_closes;
  if (caller.reads_replies() && !has_job()) caller.reply.error(errors::kNeedsTooMuchMemory);
  outbox.close_after_sending();
}

// The buffers of replication links have limits of their own.
void Session::recount_bytes() {
  ClientBytes now;
  if (caller.reads_replies()) {
    const size_t queued = caller.transaction ? caller.transaction->bytes : 0;
    now = {pipeline_.memory_usage() + queued + outbox.memory_usage(), input().size() + queued,
           outbox.unsent()};
  }
  context_.budget.recount(counted_, now);
}

void Session::trim() {
  outbox.trim();
  if (!is_suspended() && pipeline_.is_swollen()) connection_.release_input();
  recount_bytes();
}

void Session::trim_input() {
  pipeline_.release();
  recount_bytes();
}

}  // namespace venn
