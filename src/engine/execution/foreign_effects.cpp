#include "venn/engine/execution/foreign_effects.h"

#include <algorithm>

#include <fmt/format.h>

#include "venn/storage/storage_error.h"

namespace venn {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view each) { return is_word(name, each); });
}

std::string shown_name(std::string_view name) { return quote(uppercase(name.substr(0, 64))); }

std::optional<std::string_view> foreign_destination(Texts request) {
  if (request.size() > 1 && is_among(request[0], {"zunionstore", "zinterstore", "zdiffstore",
                                                  "zrangestore", "geosearchstore"}))
    return request[1];
  if (!is_among(request[0], {"sort", "georadius", "georadiusbymember"})) return {};
  for (size_t at = request.size() - 1; at > 2; --at) {
    if (is_among(request[at - 1], {"store", "storedist"})) return request[at];
  }
  return {};
}

// False if leaving the effect out would leave a set or a string wrong.
bool leave_out(Database& database, const Command* command, Texts request) {
  if (command == nullptr)
    return !is_among(request[0], {"bitfield", "msetex", "pfdebug", "swapdb", "trimslots"});
  if (!command->subcommands.empty()) return is_among(command->name, {"function", "script"});
  // These fail for a source or a payload of a foreign type, which has replaced the destination.
  if (!is_among(command->name, {"rename", "renamenx", "restore"}) || request.size() < 3)
    return false;
  const std::string_view destination = request[command->name == "restore" ? 1 : 2];
  if (command->accepts(request.size()) && database.peek(destination) != nullptr)
    database.evict(database.keys().hashed(destination));
  return true;
}

}  // namespace

std::optional<ForeignEffects::Deletion> ForeignEffects::deletion_for(Texts request) {
  if (!config_.skip_foreign_types) return {};
  const auto key = foreign_destination(request);
  if (!key) return {};
  warn_once(request[0]);
  return Deletion{"DEL", *key};
}

void ForeignEffects::on_failure(Caller& caller, const Request& failed, std::string_view error) {
  const Texts request = failed.words;
  if (is_word(request[0], "spublish")) return;  // no data, and no one here can have subscribed
  const bool may_skip = config_.skip_foreign_types;
  if (may_skip && leave_out(*caller.db, failed.command, request)) {
    warn_once(request[0]);
    return;
  }
  // The rest of an unknown command's error is its arguments, which are not for the log.
  const std::string cause =
      fmt::format("Venn cannot apply the command {} ({}); {}", shown_name(request[0]),
                  quote(error.substr(0, error.find(", with args"))),
                  may_skip ? "without it, sets or strings would be wrong"
                           : "skip-foreign-types leaves out the commands of other types");
  if (caller.role == Role::kReplay) throw StorageError(cause);
  upstream_.halt(cause);
}

void ForeignEffects::warn_once(std::string_view name) {
  if (const auto [shown, is_new] = skipped_.insert(shown_name(name)); is_new)
    log_.warning(fmt::format("Skipping {} commands that Venn cannot apply", *shown));
}

}  // namespace venn
