#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"
#include "venn/resp/request_parser.h"
#include "venn/storage/dump.h"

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

// Hands keys to another server, and remembers which of them it has confirmed.
class Handover {
 public:
  explicit Handover(Wire& wire) : wire_(wire) {}

  // No key may be sent before this has succeeded: it would land in another database.
  bool introduce(Texts credentials, int64_t database) {
    if (!credentials.empty()) {
      Keys auth{"AUTH"};
      auth.insert(auth.end(), credentials.begin(), credentials.end());
      encode_request(unsent_, auth);
      if (!send() || !is_accepted()) return false;
    }
    encode_request(unsent_, {"SELECT", Decimal(database).text()});
    return send() && is_accepted();
  }

  // Batches bound the memory, and the replies that wait while requests are still being written.
  void offer(std::string_view key, Texts restore) {
    constexpr size_t kBatchKeys = 512;
    constexpr size_t kBatchBytes = size_t{1} << 20;
    encode_request(unsent_, restore);
    offered_.push_back(key);
    if (offered_.size() >= kBatchKeys || unsent_.size() >= kBatchBytes) settle();
  }

  void settle() {
    if (!send()) return;
    for (const std::string_view key : std::exchange(offered_, {})) {
      if (is_accepted()) confirmed_.push_back(key);
    }
  }

  bool is_cut_off() const { return is_cut_off_; }
  const Keys& confirmed() const { return confirmed_; }
  const std::string& first_error() const { return first_error_; }

 private:
  bool send() {
    if (!is_cut_off_ && !wire_.send(std::exchange(unsent_, {}))) cut_off("writing");
    return !is_cut_off_;
  }

  bool is_accepted() {
    if (is_cut_off_) return false;
    const std::string reply = wire_.receive_line().value_or("");
    if (reply == "+OK") return true;
    if (reply.starts_with('-')) {
      note_error("ERR Target instance replied with error: " + reply.substr(1));
    } else {
      cut_off("reading");  // after anything else, lines no longer match requests
    }
    return false;
  }

  void cut_off(std::string_view activity) {
    is_cut_off_ = true;
    note_error(fmt::format("IOERR error or timeout {} to target instance", activity));
  }

  void note_error(std::string error) {
    if (first_error_.empty()) first_error_ = std::move(error);
  }

  Wire& wire_;
  std::string unsent_;
  Keys offered_;
  Keys confirmed_;
  std::string first_error_;
  bool is_cut_off_ = false;
};

void hand_over_keys(const Call& call, const MigrateOptions& options, Handover& handover) {
  for (const std::string_view key : options.keys) {
    if (handover.is_cut_off()) return;
    const Value* value = call.db.read(key);
    if (value == nullptr) continue;
    const Deadline deadline = call.db.deadline(*value);
    const Decimal ttl(deadline ? std::max<int64_t>(*deadline - call.shared.now, 1) : 0);
    const std::string payload = dump_value(*value);
    Keys restore{"RESTORE", key, ttl.text(), payload};
    if (options.may_replace) restore.emplace_back("REPLACE");
    handover.offer(key, restore);
  }
  handover.settle();
}

void delete_migrated(Call& call, const Keys& keys) {
  Keys effect{"DEL"};
  for (const std::string_view key : keys) {
    if (call.db.erase(key)) effect.push_back(key);
  }
  if (effect.size() > 1) call.log_as(effect);
}

std::chrono::milliseconds migrate_patience(int64_t timeout) {
  constexpr int64_t kUsual = 1000;
  return std::chrono::milliseconds(timeout <= 0 ? kUsual : std::min<int64_t>(timeout, INT32_MAX));
}

void migrate(Call& call, Dialer& dialer) {
  call.states_effects = true;
  const MigrateOptions options(call.request);
  const std::string host(call.args.next());
  const int64_t port = parse_integer(call.args.next()).value_or(0);
  call.args.next();  // the key
  const int64_t database = call.args.integer();
  const auto patience = migrate_patience(call.args.integer());
  const auto exists = [&](std::string_view key) { return call.db.peek(key) != nullptr; };
  if (std::ranges::none_of(options.keys, exists)) {
    call.reply.status("NOKEY");
    return;
  }

  // The resolver would wrap such a port, or cut such a name, and so reach some other server.
  const bool is_address = port > 0 && port <= UINT16_MAX && host.find('\0') == std::string::npos;
  const auto wire = is_address ? dialer.dial({host, port}, patience) : nullptr;
  if (!wire) throw CommandError("IOERR error or timeout connecting to the client");
  Handover handover(*wire);
  if (handover.introduce(options.credentials, database)) hand_over_keys(call, options, handover);
  if (!options.keeps_keys) delete_migrated(call, handover.confirmed());
  if (!handover.first_error().empty()) throw CommandError(handover.first_error());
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
  constexpr KeyPositions kKeyOrList{.first = 3, .last = 3, .step = 1, .find = migrated_keys};
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"migrate", -6, kWrite, kKeyOrList.which_it(key_use::kTakes), with_parts<migrate>,
       "host port key db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] "
       "[KEYS key...]",
       "Moves keys to another server.", "+@dangerous", is_migrate_secret},
  });
  return kRows;
}

}  // namespace venn::families
