#include "venn/storage/foreign/translator.h"

#include <utility>

#include <fmt/format.h>

namespace venn {
namespace {

std::string shown_command(std::string_view name) { return quote(uppercase(name.substr(0, 64))); }

Translation replaced_by(std::vector<Translation::Command> commands) {
  return {Translation::Action::kReplace, std::move(commands)};
}

Translation halted(Texts request, std::string_view reason) {
  return {Translation::Action::kHalt,
          {},
          fmt::format("Venn cannot apply the command {}: {}", shown_command(request[0]), reason)};
}

Translation malformed(Texts request) { return halted(request, "its arguments are malformed"); }

bool has_meaning_from(Texts request, Meaning first) {
  const WriteKind* kind = find_write_kind(request[0]);
  return kind != nullptr && kind->meaning >= first;
}

}  // namespace

bool Translator::may_replace(Texts request) { return has_meaning_from(request, Meaning::kSet); }
bool Translator::never_runs(Texts request) { return has_meaning_from(request, Meaning::kSetMany); }

Translation Translator::translate(size_t database, Texts request) {
  using enum Meaning;
  const WriteKind* kind = find_write_kind(request[0]);
  // Only a newer Venn's own command can succeed. Any other fails, and so halts.
  if (kind == nullptr) return {};
  switch (const Meaning meaning = kind->meaning) {
    case kSet:
      return set_one(database, request);
    case kSetMany:
      return set_many(database, request);
    case kDeletesOnCondition:
      if (request.size() < 2) return malformed(request);
      forget_expiry({database, request[1]});
      return delete_if_held(database, {database, request[1]});
    case kExpires:
      return expire(database, request);
    case kRenames:
    case kCopies:
    case kMoves:
      return transfer(meaning, database, request);
    case kRestores:
    case kRestoresAsking:
      return restore(meaning, database, request);
    case kFunction:
      if (request.size() > 1 && is_word(request[1], "flush")) return replaced_by({});
      [[fallthrough]];
    case kForeignEdit:
    case kForeignRemoval:
    case kForeignAnyKey:
    case kForeignStore:
    case kForeignOptionalStore:
      return skip(meaning, database, request);
    case kScript:
      if (!skipped_.any()) return {};
      return halted(request, "a script may read the keys that were skipped");
    case kMakesSortedSet:
      return halted(request,
                    "it writes a sorted set, and Venn has no geospatial or blocking commands");
    case kNeverSafe:
      return halted(request, "without it, the data would be wrong");
    default:
      if (skipped_.has_expiries()) follow_plain_write(meaning, database, request);
      return {};
  }
}

std::string Translator::describe_failure(Texts request, std::string_view error) {
  // The rest of an unknown command's error is its arguments, which are not for the log.
  const std::string reason = quote(error.substr(0, error.find(", with args")));
  return halted(request, reason + "; without it, the data could be wrong").cause;
}

// Whatever such a write leaves under a name is no longer a skipped key.
void Translator::follow_plain_write(Meaning meaning, size_t database, Texts request) {
  using enum Meaning;
  const auto forget = [&](size_t first, size_t step) {
    for (size_t at = first; at < request.size(); at += step) forget_expiry({database, request[at]});
  };
  if (meaning == kWritesFirstKey) forget(1, request.size());
  if (meaning == kWritesSecondKey) forget(2, request.size());
  if (meaning == kWritesEveryKey) forget(1, 1);
  if (meaning == kWritesPairs) forget(1, 2);
  if (meaning == kFlushesDatabase) skipped_.forget_database(database);
  if (meaning == kFlushesAll) skipped_.forget_all();
  if (meaning == kSwapsDatabases && request.size() == 3) {
    const auto first = database_numbered(parse_integer(request[1]));
    const auto second = database_numbered(parse_integer(request[2]));
    if (first && second) skipped_.swap_databases(*first, *second);
  }
}

Translation Translator::set_one(size_t database, Texts request) {
  if (request.size() < 3) return {};
  const SetOptionWords options(request.subspan(3));
  const Key key{database, request[1]};
  const bool needs_old_key = options.needs_key || options.keeps_deadline;
  if (options.is_understood && (!options.comparison.empty() || (needs_old_key && is_skipped(key))))
    return set_pairs(database, request, request.subspan(1, 2), options);
  if (skipped_.has_expiries()) forget_expiry(key);
  return {};
}

Translation Translator::set_many(size_t database, Texts request) {
  const int64_t count = request.size() < 2 ? 0 : parse_integer(request[1]).value_or(0);
  if (count < 1 || std::cmp_greater(count, (request.size() - 2) / 2)) return malformed(request);
  const Texts pairs = request.subspan(2, 2 * static_cast<size_t>(count));
  const SetOptionWords options(request.subspan(2 + pairs.size()));
  if (!options.is_understood) return halted(request, "it has an option that Venn does not know");
  return set_pairs(database, request, pairs, options);
}

// The conditions are left out, since they held.
Translation Translator::set_pairs(size_t database, Texts request, Texts pairs,
                                  const SetOptionWords& options) {
  std::vector<Translation::Command> commands;
  for (; !pairs.empty(); pairs = pairs.subspan(2)) {
    const Key key{database, pairs[0]};
    auto& set = commands.emplace_back();
    set.insert(set.end(), {"SET", std::string(key.name)});
    set.emplace_back(pairs[1]);
    set.insert(set.end(), options.expiry.begin(), options.expiry.end());
    const auto inherited = skipped_.find(database, key.name);
    if (options.keeps_deadline && inherited && !holds(key)) {
      if (!inherited->is_certain) {
        return halted(request, fmt::format("it keeps the TTL of the skipped key {}, which may have "
                                           "been emptied since it got one",
                                           quote(key.name.substr(0, 256))));
      }
      set.insert(set.end(), {"PXAT", std::to_string(inherited->deadline)});
    } else if (options.keeps_deadline) {
      set.emplace_back("KEEPTTL");
    }
    forget_expiry(key);
  }
  return replaced_by(std::move(commands));
}

Translation Translator::expire(size_t database, Texts request) {
  if (request.size() < 3 || !is_skipped({database, request[1]})) return {};
  note_expiry({database, request[1]}, expire_deadline(request, now()));
  return replaced_by({});
}

Translation Translator::transfer(Meaning meaning, size_t database, Texts request) {
  if (request.size() < 3 || !skipped_.any()) return {};
  const auto here = static_cast<int64_t>(database);
  std::optional<int64_t> number = here;
  if (meaning == Meaning::kMoves) number = parse_integer(request[2]);
  if (meaning == Meaning::kCopies) number = copy_database(request).value_or(here);
  const auto target_database = database_numbered(number);
  if (!target_database) return {};
  const Key source{database, request[1]};
  const Key target{*target_database, request[meaning == Meaning::kMoves ? 1 : 2]};
  if (holds(source)) {
    forget_expiry(target);
    return {};
  }
  const auto expiry = skipped_.find(database, source.name);
  if (meaning != Meaning::kCopies) forget_expiry(source);
  skipped_.set(target.database, target.name, expiry);
  return delete_if_held(database, target);
}

Translation Translator::restore(Meaning meaning, size_t database, Texts request) {
  if (request.size() < 4) return malformed(request);
  const Key key{database, request[1]};
  if (has_foreign_type(request[3])) {
    Translation translation = skip(Meaning::kForeignStore, database, request);
    note_expiry(key, restore_deadline(request, now()));
    return translation;
  }
  forget_expiry(key);
  if (meaning == Meaning::kRestores) return {};
  Translation translation = replaced_by({});
  translation.commands.emplace_back(request.begin(), request.end()).front() = "RESTORE";
  return translation;
}

Translation Translator::skip(Meaning meaning, size_t database, Texts request) {
  using enum Meaning;
  if (!config_.skip_foreign_types)
    return halted(request, "it writes a type that Venn lacks; skip-foreign-types leaves those out");
  persistence_.note_skipped_keys();
  warn_once(request[0]);
  if (request.size() < 2) return replaced_by({});
  if (meaning == kForeignRemoval) doubt_expiry({database, request[1]});
  if (meaning == kForeignAnyKey) {
    for (const std::string_view name : request.subspan(1)) doubt_expiry({database, name});
  }
  std::optional<std::string_view> overwritten;
  if (meaning == kForeignStore) overwritten = request[1];
  if (meaning == kForeignOptionalStore) overwritten = stored_key(request);
  if (!overwritten) return replaced_by({});
  forget_expiry({database, *overwritten});
  return delete_if_held(database, {database, *overwritten});
}

std::optional<size_t> Translator::database_numbered(std::optional<int64_t> number) const {
  if (!number || *number < 0 || std::cmp_greater_equal(*number, keyspace_.size())) return {};
  return static_cast<size_t>(*number);
}

void Translator::doubt_expiry(const Key& key) {
  auto expiry = skipped_.find(key.database, key.name);
  if (!expiry || !expiry->is_certain) return;
  expiry->is_certain = false;
  skipped_.set(key.database, key.name, expiry);
}

void Translator::note_expiry(const Key& key, std::optional<int64_t> deadline) {
  // A write that still needs an entry this old comes from a log, or over a link an hour behind.
  constexpr int64_t kKeptMilliseconds = 3'600'000;
  if (!deadline) return;
  if (!persistence_.is_loading())
    skipped_.forget_some_before(key.database, now() - kKeptMilliseconds);
  skipped_.set(key.database, key.name, SkippedKeys::Expiry{*deadline});
}

Translation Translator::delete_if_held(size_t database, const Key& key) {
  if (!holds(key)) return replaced_by({});
  const Translation::Command deletion = {"DEL", std::string(key.name)};
  if (key.database == database) return replaced_by({deletion});
  const auto select = [](size_t index) {
    return Translation::Command{"SELECT", std::to_string(index)};
  };
  return replaced_by({select(key.database), deletion, select(database)});
}

void Translator::warn_once(std::string_view name) {
  // A module's commands are not listed, so their names could be endless.
  constexpr size_t kMostWarnings = 1000;
  if (warned_of_.size() == kMostWarnings) return;
  if (const auto [shown, is_new] = warned_of_.insert(shown_command(name)); is_new)
    log_.warning(fmt::format("Skipping {} commands that Venn cannot apply", *shown));
}

}  // namespace venn
