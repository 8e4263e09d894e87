#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

bool take_switch(Arguments& args) {
  if (args.accept("on")) return true;
  args.expect("off");
  return false;
}

void client_no_evict(Call& call, Session& session) {
  session.is_spared = take_switch(call.args);
  call.reply.ok();
}

void client_no_touch(Call& call) {
  call.caller.is_no_touch = take_switch(call.args);
  call.reply.ok();
}

void client_reply(Call& call, Session& session) {
  if (call.args.accept("skip")) {
    session.replies_to_drop = std::max<uint64_t>(session.replies_to_drop, 2);  // its own as well
  } else {
    session.replies_to_drop = take_switch(call.args) ? 0 : UINT64_MAX;
  }
  call.reply.ok();
}

void client_pause(Call& call, Availability& availability, const SliceTimer& timer) {
  const auto time = call.args.next();
  if (call.args.size() > 1)
    throw CommandError(errors::bad_subcommand_form("CLIENT", call.request[1]));
  const bool only_writes = call.args.accept("write");
  if (!call.args.empty() && !call.args.accept("all"))
    throw CommandError("ERR CLIENT PAUSE mode must be WRITE or ALL");
  const int64_t milliseconds = to_integer(time, "ERR timeout is not an integer or out of range");
  if (milliseconds < 0) throw CommandError("ERR timeout is negative");
  if (milliseconds > INT64_MAX - call.now()) throw CommandError("ERR timeout is out of range");

  // A second pause can only make the first stricter or longer.
  if (milliseconds > 0) {
    availability.pause = std::max(availability.pause, only_writes ? Pause::kWrites : Pause::kAll);
    availability.pause_ends_at =
        std::max(availability.pause_ends_at, timer.steady_milliseconds() + milliseconds);
  }
  call.reply.ok();
}

void client_unpause(Call& call, Availability& availability, Scheduler& scheduler) {
  availability.end_pause();
  scheduler.wake_all();
  call.reply.ok();
}

void client_unblock(Call& call, const Clients& clients, Scheduler& scheduler) {
  const auto id = call.args.next();
  if (call.args.size() > 1)
    throw CommandError(errors::bad_subcommand_form("CLIENT", call.request[1]));
  const bool with_error = call.args.accept("error");
  if (!call.args.empty() && !call.args.accept("timeout"))
    throw CommandError("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  const auto found = clients.all().find(static_cast<uint64_t>(to_integer(id)));
  const bool is_blocked = found != clients.all().end() && found->second->is_blocked();
  if (is_blocked) {
    found->second->caller.unblocking = with_error ? Unblocking::kError : Unblocking::kTimeout;
    scheduler.wake_all();
  }
  call.reply.integer(is_blocked);
}

}  // namespace

Rows client_controls() {
  constexpr unsigned kOwn = kStale | kWhileLoading | kNoScript;
  constexpr std::string_view kSwitch = "ON | OFF";
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"client|no-evict", 3, kOwn | kAdmin, kNoKeys, with_parts<client_no_evict>, kSwitch,
       "Spares this connection when clients take too much memory."},
      {"client|no-touch", 3, kOwn, kNoKeys, client_no_touch, kSwitch,
       "Keeps this connection's commands, but for TOUCH, from counting as uses of their keys."},
      {"client|reply", 3, kOwn | kNoMulti, kNoKeys, with_parts<client_reply>, "ON | OFF | SKIP",
       "Turns replies on or off, or leaves out the next one."},
      // It lets a transaction that has begun to write finish first.
      {"client|pause", -3, kOwn | kAdmin | kSeesAllKeys, kNoKeys, with_parts<client_pause>,
       "milliseconds [WRITE | ALL]", "Holds back commands, or only writes, and expiry too."},
      {"client|unpause", 2, kOwn | kAdmin, kNoKeys, with_parts<client_unpause>, "",
       "Ends a pause of writes."},
      {"client|unblock", -3, kOwn | kAdmin, kNoKeys, with_parts<client_unblock>,
       "id [TIMEOUT | ERROR]", "Ends a client's WAIT."},
  });
  return kRows;
}

}  // namespace venn::families
