#include <functional>

#include <fmt/format.h>

#include "venn/commands/clients/description.h"
#include "venn/commands/clients/labels.h"
#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

std::string client_flags(const Session& session, const Tracking* tracking) {
  const Caller& caller = session.caller;
  std::string flags;
  if (caller.role == Role::kMonitor) flags += 'O';
  if (caller.role == Role::kReplica) flags += 'S';
  if (caller.role == Role::kPrimary) flags += 'M';
  if (caller.subscriptions.size() > 0) flags += 'P';
  if (caller.transaction) flags += 'x';
  if (session.is_suspended()) flags += 'b';
  if (tracking != nullptr) flags += 't';
  if (tracking != nullptr && tracking->receiver == nullptr) flags += 'R';
  if (tracking != nullptr && tracking->mode == Tracking::Mode::kBroadcast) flags += 'B';
  if (session.is_spared) flags += 'e';
  if (caller.is_no_touch) flags += 'T';
  return flags.empty() ? "N" : flags;
}

}  // namespace

std::string describe_client(Session& session, Tracker& tracker, int64_t now) {
  const Caller& caller = session.caller;
  const Outbox& outbox = session.outbox;
  const InputBuffer& input = session.input();
  const size_t queued_bytes = caller.transaction ? caller.transaction->bytes : 0;
  std::string line;
  const auto add = [&](std::string_view name, const auto& value) {
    line += fmt::format("{}{}={}", line.empty() ? "" : " ", name, value);
  };
  add("id", caller.id);
  add("addr", caller.peer.address);
  add("laddr", caller.peer.local_address);
  add("fd", caller.peer.descriptor);
  add("name", caller.name);
  add("age", (now - session.created_at) / 1000);
  add("idle", (now - outbox.active_at) / 1000);
  add("flags", client_flags(session, tracker.find(caller.id)));
  add("db", caller.db->index());
  add("sub", caller.subscriptions.channels.size());
  add("psub", caller.subscriptions.patterns.size());
  add("ssub", caller.subscriptions.shard_channels.size());
  add("multi", caller.transaction ? std::ssize(caller.transaction->queued) : -1);
  add("watch", caller.watches.size());
  add("qbuf", input.size());
  add("qbuf-free", input.memory_usage() - input.size());
  add("argv-mem", 0);  // arguments are views into the input
  add("multi-mem", queued_bytes);
  // Redis has a first buffer and then a list of chunks. Here all output is in chunks.
  add("rbs", std::min(outbox.memory_usage(), OutputBuffer::kChunkSize));
  add("rbp", std::min(outbox.memory_usage(), OutputBuffer::kChunkSize));
  add("obl", std::min(outbox.unsent(), OutputBuffer::kChunkSize));
  add("oll", outbox.unsent() / OutputBuffer::kChunkSize);
  add("omem", outbox.unsent());
  add("omem-shared", 0);
  add("omem-unshared", outbox.unsent());
  add("tot-mem", sizeof(Session) + input.memory_usage() + outbox.memory_usage() + queued_bytes);
  add("events", outbox.unsent() == 0 ? "r" : "rw");
  add("cmd", caller.last_command == nullptr ? "NULL" : caller.last_command->name);
  add("user", caller.user == nullptr ? "(superuser)" : caller.user->name());
  add("redir", tracker.redirect_of(caller.id));
  add("resp", caller.reply.protocol());
  add("lib-name", session.library_name);
  add("lib-ver", session.library_version);
  add("io-thread", 0);
  add("tot-net-in", session.totals.bytes_in);
  add("tot-net-out", session.totals.bytes_out);
  add("tot-cmds", session.totals.requests);
  return line;
}

namespace {

using ClientFilter = std::function<bool(const Session&)>;

ClientFilter has_type(std::string_view name) {
  const std::string type = is_word(name, "slave") ? "replica" : lowercase(name);
  if (type != "normal" && type != "pubsub" && type != "replica" && type != "master") {
    throw CommandError(fmt::format("ERR Unknown client type '{}'", name));
  }
  return [=](const Session& session) { return session.outbox.type() == type; };
}

void client_list(Call& call, const Clients& clients, Tracker& tracker, const SliceTimer& timer) {
  ClientFilter is_listed = [](const Session&) { return true; };
  if (call.args.size() == 2 && call.args.accept("type")) {
    is_listed = has_type(call.args.next());
  } else if (call.args.size() >= 2 && call.args.accept("id")) {
    std::set<int64_t> ids;
    while (!call.args.empty()) ids.insert(call.args.integer("ERR Invalid client ID"));
    is_listed = [=](const Session& session) {
      return ids.contains(static_cast<int64_t>(session.caller.id));
    };
  }
  call.args.expect_end();
  std::string text;
  for (const auto& [id, session] : clients.all()) {
    if (session->outbox.is_open() && is_listed(*session))
      text += describe_client(*session, tracker, timer.steady_milliseconds()) + '\n';
  }
  call.reply.verbatim(text);
}

ClientFilter take_filter(Arguments& args, const access::Users& users, int64_t now) {
  if (args.accept("type")) return has_type(args.next());
  if (args.accept("addr"))
    return [address = args.next()](const Session& session) {
      return session.caller.peer.address == address;
    };
  if (args.accept("laddr"))
    return [address = args.next()](const Session& session) {
      return session.caller.peer.local_address == address;
    };
  if (args.accept("id"))
    return [id = args.count(1, "ERR client-id should be greater than 0")](const Session& session) {
      return session.caller.id == id;
    };
  if (args.accept("maxage")) {
    const int64_t age = args.integer("ERR maxage is not an integer or out of range");
    if (age <= 0) throw CommandError("ERR maxage should be greater than 0");
    return [age, now](const Session& session) { return (now - session.created_at) / 1000 >= age; };
  }
  args.expect("user");
  const auto name = args.next();
  const User* user = users.find(name);
  if (user == nullptr) throw CommandError(fmt::format("ERR No such user '{}'", name));
  return [user](const Session& session) { return session.caller.user.get() == user; };
}

size_t kill_clients(const Clients& clients, const Caller& caller,
                    const std::vector<ClientFilter>& filters, bool spares_caller) {
  size_t killed = 0;
  for (const auto& entry : clients.all()) {
    Session& session = *entry.second;
    const bool is_caller = &session.caller == &caller;
    if (!session.outbox.is_open() || (is_caller && spares_caller)) continue;
    if (!std::ranges::all_of(filters, [&](const ClientFilter& passes) { return passes(session); }))
      continue;
    is_caller ? session.outbox.close_after_sending() : session.outbox.close();
    ++killed;
  }
  return killed;
}

void client_kill(Call& call, const Clients& clients, const access::Users& users,
                 const SliceTimer& timer) {
  Arguments& args = call.args;
  if (args.size() == 1) {
    const ClientFilter is_named = [address = args.next()](const Session& session) {
      return session.caller.peer.address == address;
    };
    if (kill_clients(clients, call.caller, {is_named}, false) == 0)
      throw CommandError("ERR No such client");
    call.reply.ok();
    return;
  }
  std::vector<ClientFilter> filters;
  bool spares_caller = true;
  while (!args.empty()) {
    if (args.accept("skipme")) {
      spares_caller = args.accept("yes");
      if (!spares_caller) args.expect("no");
    } else {
      filters.push_back(take_filter(args, users, timer.steady_milliseconds()));
    }
  }
  call.reply.integer(kill_clients(clients, call.caller, filters, spares_caller));
}

void client_id(Call& call) { call.reply.integer(call.caller.id); }
void client_info(Call& call, Session& session, Tracker& tracker, const SliceTimer& timer) {
  call.reply.verbatim(describe_client(session, tracker, timer.steady_milliseconds()) + '\n');
}
void client_getname(Call& call) {
  call.caller.name.empty() ? call.reply.null() : call.reply.bulk(call.caller.name);
}

void client_setname(Call& call) {
  call.caller.name = checked_label(call.args.next());
  call.reply.ok();
}

void client_setinfo(Call& call, Session& session) {
  const auto attribute = call.args.next();
  const bool is_name = is_word(attribute, "lib-name");
  if (!is_name && !is_word(attribute, "lib-ver"))
    throw CommandError(fmt::format("ERR Unrecognized option '{}'", attribute));
  (is_name ? session.library_name : session.library_version) =
      checked_label(call.args.next(), attribute);
  call.reply.ok();
}

}  // namespace

Rows clients() {
  constexpr unsigned kAnyTime = kStale | kWhileLoading | kNoScript;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"client", -2, 0, kNoKeys, {}, "", "Manages connections."},
      {"client|id", 2, kAnyTime, kNoKeys, client_id, "", "Gives this connection's number."},
      {"client|info", 2, kAnyTime, kNoKeys, with_parts<client_info>, "",
       "Describes this connection."},
      {"client|getname", 2, kAnyTime, kNoKeys, client_getname, "", "Gives this connection's name."},
      {"client|setname", 3, kAnyTime, kNoKeys, client_setname, "name", "Names this connection."},
      {"client|setinfo", 4, kAnyTime, kNoKeys, with_parts<client_setinfo>,
       "LIB-NAME name | LIB-VER version", "Records the client's library."},
      {"client|list", -2, kAdmin | kAnyTime, kNoKeys, with_parts<client_list>,
       "[TYPE type | ID id...]", "Describes the connections."},
      {"client|kill", -3, kAdmin | kAnyTime, kNoKeys, with_parts<client_kill>,
       "[address] [ID id] [TYPE type] [USER username] [ADDR address] [LADDR address] [MAXAGE "
       "seconds] [SKIPME (YES | NO)]",
       "Closes connections."},
  });
  return kRows;
}

}  // namespace venn::families
