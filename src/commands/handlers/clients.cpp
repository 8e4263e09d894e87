#include <functional>

#include <fmt/format.h>

#include "venn/commands/client_name.h"
#include "venn/commands/engine.h"
#include "venn/commands/families.h"
#include "venn/commands/session.h"

namespace venn::families {
namespace {

std::string client_flags(const Session& session) {
  std::string flags;
  if (session.role == Role::kMonitor) flags += 'O';
  if (session.role == Role::kReplica) flags += 'S';
  if (session.role == Role::kPrimary) flags += 'M';
  if (session.subscriptions() > 0) flags += 'P';
  if (session.transaction) flags += 'x';
  if (session.is_suspended) flags += 'b';
  return flags.empty() ? "N" : flags;
}

std::string describe_client(Session& session) {
  const int64_t now = session.engine.timer.steady_milliseconds();
  const auto& transaction = session.transaction;
  const size_t queued_bytes = transaction ? transaction->bytes : 0;
  return fmt::format(
      "id={} addr={} laddr={} fd={} name={} age={} idle={} flags={} db={} sub={} psub={} ssub=0 "
      "multi={} watch={} "
      "qbuf={} qbuf-free={} multi-mem={} omem={} tot-mem={} events={} cmd={} user=default redir=-1 "
      "resp={} lib-name={} lib-ver={}\n",
      session.id, session.peer.address, session.peer.local_address, session.peer.descriptor,
      session.name, (now - session.created_at) / 1000, (now - session.active_at) / 1000,
      client_flags(session), session.db->index(), session.channels.size(), session.patterns.size(),
      transaction ? std::ssize(transaction->queued) : -1, session.watches.size(),
      session.input().size(), session.input().memory_usage() - session.input().size(), queued_bytes,
      session.output.size(),
      sizeof(Session) + session.input().memory_usage() + session.output.memory_usage() +
          queued_bytes,
      session.output.empty() ? "r" : "rw",
      session.last_command == nullptr ? "NULL" : session.last_command->name,
      session.reply.protocol(), session.library_name, session.library_version);
}

using ClientFilter = std::function<bool(const Session&)>;

ClientFilter has_type(std::string_view name) {
  const std::string type = is_word(name, "slave") ? "replica" : lowercase(name);
  if (type != "normal" && type != "pubsub" && type != "replica" && type != "master") {
    throw CommandError(fmt::format("ERR Unknown client type '{}'", name));
  }
  return [=](const Session& session) { return session.type() == type; };
}

void client_list(Call& call) {
  ClientFilter is_listed = [](const Session&) { return true; };
  if (call.args.size() == 2 && call.args.accept("type")) {
    is_listed = has_type(call.args.next());
  } else if (call.args.size() >= 2 && call.args.accept("id")) {
    std::set<int64_t> ids;
    while (!call.args.empty()) ids.insert(call.args.integer("ERR Invalid client ID"));
    is_listed = [=](const Session& session) {
      return ids.contains(static_cast<int64_t>(session.id));
    };
  }
  call.args.expect_end();
  std::string text;
  for (const auto& [id, session] : call.engine.sessions) {
    if (session->is_open() && is_listed(*session)) text += describe_client(*session);
  }
  call.reply.verbatim(text);
}

ClientFilter take_filter(Call& call) {
  Arguments& args = call.args;
  if (args.accept("type")) return has_type(args.next());
  if (args.accept("addr"))
    return
        [address = args.next()](const Session& session) { return session.peer.address == address; };
  if (args.accept("laddr"))
    return [address = args.next()](const Session& session) {
      return session.peer.local_address == address;
    };
  if (args.accept("id"))
    return [id = args.count(1, "ERR client-id should be greater than 0")](const Session& session) {
      return session.id == id;
    };
  if (args.accept("maxage")) {
    const int64_t age = args.integer("ERR maxage is not an integer or out of range");
    if (age <= 0) throw CommandError("ERR maxage should be greater than 0");
    return [age, now = call.engine.timer.steady_milliseconds()](const Session& session) {
      return (now - session.created_at) / 1000 >= age;
    };
  }
  args.expect("user");
  if (const auto user = args.next(); user != "default")
    throw CommandError(fmt::format("ERR No such user '{}'", user));
  return [](const Session&) { return true; };
}

size_t kill_clients(Call& call, const std::vector<ClientFilter>& filters, bool spares_caller) {
  size_t killed = 0;
  for (const auto& entry : call.engine.sessions) {
    Session& session = *entry.second;
    const bool is_caller = &session == &call.session;
    if (!session.is_open() || (is_caller && spares_caller)) continue;
    if (!std::ranges::all_of(filters, [&](const ClientFilter& passes) { return passes(session); }))
      continue;
    is_caller ? session.close_after_reply() : session.close();
    ++killed;
  }
  return killed;
}

void client_kill(Call& call) {
  Arguments& args = call.args;
  if (args.size() == 1) {
    const ClientFilter is_named = [address = args.next()](const Session& session) {
      return session.peer.address == address;
    };
    if (kill_clients(call, {is_named}, false) == 0) throw CommandError("ERR No such client");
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
      filters.push_back(take_filter(call));
    }
  }
  call.reply.integer(kill_clients(call, filters, spares_caller));
}

void client_id(Call& call) { call.reply.integer(call.session.id); }
void client_info(Call& call) { call.reply.verbatim(describe_client(call.session)); }
void client_getname(Call& call) {
  call.session.name.empty() ? call.reply.null() : call.reply.bulk(call.session.name);
}

void client_setname(Call& call) {
  call.session.name = checked_label(call.args.next());
  call.reply.ok();
}

void client_setinfo(Call& call) {
  const auto attribute = call.args.next();
  const bool is_name = is_word(attribute, "lib-name");
  if (!is_name && !is_word(attribute, "lib-ver"))
    throw CommandError(fmt::format("ERR Unrecognized option '{}'", attribute));
  (is_name ? call.session.library_name : call.session.library_version) =
      checked_label(call.args.next(), attribute);
  call.reply.ok();
}

}  // namespace

Rows clients() {
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"client", -2, 0, kNoKeys, {}, "", "Manages connections."},
      {"client|id", 2, kStale, kNoKeys, client_id, "", "Gives this connection's number."},
      {"client|info", 2, kStale, kNoKeys, client_info, "", "Describes this connection."},
      {"client|getname", 2, kStale, kNoKeys, client_getname, "", "Gives this connection's name."},
      {"client|setname", 3, kStale, kNoKeys, client_setname, "name", "Names this connection."},
      {"client|setinfo", 4, kStale, kNoKeys, client_setinfo, "LIB-NAME name | LIB-VER version",
       "Records the client's library."},
      {"client|list", -2, kAdmin | kStale, kNoKeys, client_list, "[TYPE type | ID id...]",
       "Describes the connections."},
      {"client|kill", -3, kAdmin | kStale, kNoKeys, client_kill,
       "[address] [ID id] [TYPE type] [USER username] [ADDR address] [LADDR address] [MAXAGE "
       "seconds] [SKIPME (YES | NO)]",
       "Closes connections."},
  });
  return kRows;
}

}  // namespace venn::families
