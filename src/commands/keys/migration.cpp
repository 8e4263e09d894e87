#include "venn/commands/jobs/migration.h"

#include <algorithm>
#include <array>

#include "venn/commands/families.h"
#include "venn/commands/jobs/failover_safety.h"
#include "venn/commands/with_parts.h"
#include "venn/resp/request_parser.h"

namespace venn::families {
namespace {

constexpr size_t kMigrateKeyAt = 3;
constexpr size_t kMigrateOptionsAt = 6;

struct MigrateOptions {
  explicit MigrateOptions(Texts request) : keys(request.subspan(kMigrateKeyAt, 1)) {
    for (Arguments args(request.subspan(kMigrateOptionsAt)); !args.empty();) {
      if (args.accept("copy")) {
        keeps_keys = true;
      } else if (args.accept("replace")) {
        may_replace = true;
      } else if (args.accept("auth")) {
        credentials = args.take(1);
      } else if (args.accept("auth2")) {
        credentials = args.take(2);
      } else {
        args.expect("keys");
        if (!request[kMigrateKeyAt].empty()) {
          throw CommandError(
              "ERR When using MIGRATE KEYS option, the key argument must be set to the empty "
              "string");
        }
        keys = args.rest();
      }
    }
  }

  Texts keys;
  Texts credentials;
  bool keeps_keys = false;
  bool may_replace = false;
};

// Nothing else runs before the first pause, from which its snapshot has these values.
std::vector<jobs::Migration::Item> find_items(Call& call, Texts keys) {
  std::vector<jobs::Migration::Item> items;
  for (const std::string_view key : keys) {
    if (const Value* value = call.db.read(key))
      items.push_back({key, value, call.db.deadline(*value)});
  }
  return items;
}

void delete_migrated(Call& call, const Keys& keys) {
  Keys effect{"DEL"};
  for (const std::string_view key : keys) {
    if (call.db.erase(key)) effect.push_back(key);
  }
  if (effect.size() > 1) call.log_as(effect);
}

int64_t migrate_patience(int64_t timeout) {
  constexpr int64_t kUsual = 1000;
  return timeout <= 0 ? kUsual : std::min<int64_t>(timeout, INT32_MAX);
}

// A connection remembers who has logged in on it.
std::string purpose_of(const Call& call, const MigrateOptions& options) {
  std::string purpose;
  encode_request(purpose, call.request.subspan(1, 2));
  encode_request(purpose, options.credentials);
  return purpose;
}

Conversation call_target(const Call& call, Dialer& dialer) {
  const Address address{std::string(call.request[1]), parse_integer(call.request[2]).value_or(0)};
  // The resolver would wrap such a port, or cut such a name, and so reach some other server.
  if (address.port < 1 || address.port > UINT16_MAX || !is_host(address.host))
    throw CommandError("IOERR error or timeout connecting to the client");
  const auto mode = call.may_wait() ? Dialer::Mode::kAwaited : Dialer::Mode::kBlocking;
  return {dialer.dial(address, mode), call.shared.environment.clock};
}

// A write happens at its end, so the gate has its say again. Keys can change during any wait.
Job prepare_deletion(Call& call, jobs::Migration& migration, Gate& gate) {
  std::string refusal;
  try {
    while (true) {
      co_await call.last_step();
      if (migration.has_changed_keys()) {
        co_await migration.recall_changed();
      } else if (call.may_wait() && gate.check_write(kWrite) == Progress::kWaiting) {
        co_await Call::wait();
      } else {
        co_return;
      }
    }
  } catch (const CommandError& error) {
    if (!call.config.cluster_enabled) throw;
    refusal = error.what();
  }
  // A copy there would take the key's place if a client deleted it here.
  co_await migration.recall_all(std::move(refusal));
}

// A replica that missed the keys' deletion would, once promoted, serve its old copies in place of
// the target's. So they leave only while every replica that is up is following. Those that are
// down do not count, or a shard that has lost its replicas could not be emptied.
Job require_own_replicas(Call& call, jobs::Migration& migration, cluster::Layout& layout,
                         ReplicationStream& stream, int64_t patience) {
  if (migration.confirmed().empty()) co_return;
  // This moves the stream on, so only a replica that is alive now can acknowledge it.
  stream.ask_for_acknowledgements();
  std::string refusal;
  try {
    co_await jobs::await_failover_safety(call, layout, stream, stream.offset(),
                                         cluster::IfAllAreDown::kGoOn, patience);
    co_return;
  } catch (const CommandError& error) {
    refusal = call.may_wait() ? error.what()
                              : "NOREPLICAS MIGRATE cannot wait for this node's replicas in a "
                                "transaction or a script";
  }
  co_await migration.recall_all(std::move(refusal));
}

// The keys stay locked meanwhile, so no client is sent after them: see SlotRouter.
Job replicate_deletion(Call& call, cluster::Layout& layout, Replication& replication,
                       int64_t patience) {
  if (!call.may_wait() || replication.replicas.attached().empty()) co_return;
  co_await Job::Pause{true, Stop::kSliceOver};  // which hands the deletion over
  try {
    co_await jobs::await_failover_safety(call, layout, replication.stream,
                                         call.caller.written_offset, cluster::IfAllAreDown::kGoOn,
                                         patience);
  } catch (const CommandError&) {
    // The successor in a planned switch has every write.
    if (layout.membership().leads())
      throw CommandError("NOREPLICAS The keys have moved, but a replica still has its copies");
  }
}

Job migrate(Call& call, Dialer& dialer, IdleConversations& idle, Gate& gate,
            cluster::Layout& layout, Replication& replication) {
  call.states_effects = true;
  const MigrateOptions options(call.request);
  call.args.take(kMigrateKeyAt);
  const int64_t database = call.args.integer();
  const int64_t patience = migrate_patience(call.args.integer());
  const auto items = find_items(call, options.keys);
  if (items.empty()) {
    call.reply.status("NOKEY");
    co_return;
  }

  const std::string purpose = purpose_of(call, options);
  std::optional<Conversation> kept = call.may_wait() ? idle.take(purpose) : std::nullopt;
  Conversation target = kept ? std::move(*kept) : call_target(call, dialer);
  jobs::Migration migration(call, target, patience);
  co_await migration.introduce(options.credentials, database);
  if (migration.first_error().empty()) co_await migration.copy(items, options.may_replace);
  if (!options.keeps_keys) {
    if (call.config.cluster_enabled) {
      co_await migration.commit();
      co_await require_own_replicas(call, migration, layout, replication.stream, patience);
    }
    co_await prepare_deletion(call, migration, gate);
    delete_migrated(call, migration.confirmed());
    if (call.config.cluster_enabled && !migration.confirmed().empty())
      co_await replicate_deletion(call, layout, replication, patience);
  }
  if (!migration.first_error().empty()) throw CommandError(migration.first_error());
  if (call.may_wait()) idle.keep(purpose, std::move(target));
  call.reply.ok();
}

Texts migrated_keys(Texts request) try {
  return MigrateOptions(request).keys;
} catch (const CommandError&) {
  return {};
}

// It does not parse, so that a malformed request keeps its secrets too.
bool is_migrate_secret(Texts request, size_t at) {
  return at > kMigrateOptionsAt &&
         (is_word(request[at - 1], "auth") || is_word(request[at - 1], "auth2") ||
          is_word(request[at - 2], "auth2"));
}

}  // namespace

Rows migration() {
  constexpr KeyPositions kKeyOrList{
      .first = 3, .last = 3, .step = 1, .find = migrated_keys, .routing = Routing::kExports};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"migrate", -6, kWrite | kAlsoReads | kAwaitsOthers, kKeyOrList.which_it(key_use::kTakes),
       with_parts<migrate>,
       "host port key db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] "
       "[KEYS key...]",
       "Moves keys to another server.", "+@dangerous", is_migrate_secret},
  });
  return kRows;
}

}  // namespace venn::families
