#include "venn/access/account.h"

#include <fmt/format.h>

namespace venn::access {

Account::Account(std::string name, Profile profile, DenialLog& denials)
    : User(std::move(name)), profile_(std::move(profile)), denials_(denials) {
  summarise_profile();
}

void Account::set_profile(Profile profile) {
  profile_ = std::move(profile);
  summarise_profile();
}

void Account::summarise_profile() {
  const auto reads_all = [](const Selector& selector) { return selector.keys.allow_reading_all(); };
  summarise(profile_.is_enabled() && profile_.passwords().accepts_any(),
            std::ranges::any_of(profile_.selectors(), &Selector::allows_all),
            std::ranges::any_of(profile_.selectors(), reads_all));
}

bool Account::has_right_to(std::string_view key) const {
  return std::ranges::any_of(profile_.selectors(), [&](const Selector& selector) {
    return selector.keys.allow(key, key_use::kInspects);
  });
}

// A selector without commands is the way to show a user names alone.
bool Account::may_read(std::string_view key) const {
  return std::ranges::any_of(profile_.selectors(), [&](const Selector& selector) {
    return selector.keys.allow(key, key_use::kReads) && selector.commands.allow_any();
  });
}

bool Account::may_run_on_any_key(const Command& command, Texts request) const {
  return std::ranges::any_of(profile_.selectors(), [&](const Selector& selector) {
    return selector.keys.allow_reading_all() && !selector.judge(command, request);
  });
}

void Account::demand(const Caller& caller, const Command& command, Texts request,
                     Occasion occasion) const {
  const std::optional<Denial> denial = profile_.judge(command, request);
  if (!denial) return;
  denials_.add(caller, name(), *denial);
  throw CommandError(refusal(*denial, occasion));
}

std::string Account::explain(const Denial& denial) const {
  const bool is_command = denial.reason == Denial::Reason::kCommand;
  const char* kind = denial.reason == Denial::Reason::kKey ? "key" : "channel";
  return fmt::format("User {} has no permissions to {} the '{}' {}", name(),
                     is_command ? "run" : "access", denial.object, is_command ? "command" : kind);
}

std::string Account::refusal(const Denial& denial, Occasion occasion) const {
  // In the order of the reasons.
  constexpr std::array kAtExec = {"execute the command or subcommand", "touch the specified keys",
                                  "access one of the channels used as arguments"};
  if (occasion == Occasion::kExec) {
    return fmt::format(
        "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC "
        "call. This command is no longer allowed for the following reason: no permission to {}",
        kAtExec[static_cast<size_t>(denial.reason)]);
  }
  const std::string start =
      occasion == Occasion::kScript ? "ERR ACL failure in script: " : "NOPERM ";
  if (denial.reason == Denial::Reason::kCommand) return start + explain(denial);
  return start + "No permissions to access a " +
         (denial.reason == Denial::Reason::kKey ? "key" : "channel");
}

}  // namespace venn::access
