#include <fmt/format.h>

#include "venn/commands/families.h"
#include "venn/commands/with_parts.h"

namespace venn::families {
namespace {

struct TrackingOptions {
  TrackingOptions(Arguments& args, const Clients& clients) {
    while (!args.empty()) {
      if (args.accept("redirect")) {
        take_redirect(args, clients);
      } else if (args.accept("prefix")) {
        prefixes.push_back(args.next());
      } else if (args.accept("bcast")) {
        broadcasts = true;
      } else if (args.accept("optin")) {
        opts_in = true;
      } else if (args.accept("optout")) {
        opts_out = true;
      } else {
        args.expect("noloop");
        skips_own_writes = true;
      }
    }
  }

  void take_redirect(Arguments& args, const Clients& clients) {
    const auto id = args.next();
    if (redirect != nullptr)
      throw CommandError("ERR A client can only redirect to a single other client");
    const auto found = clients.all().find(static_cast<uint64_t>(to_integer(id)));
    if (found == clients.all().end())
      throw CommandError("ERR The client ID you want redirect to does not exist");
    redirect = found->second;
  }

  Tracking::Mode mode() const {
    if (broadcasts) return Tracking::Mode::kBroadcast;
    if (opts_in) return Tracking::Mode::kOptIn;
    return opts_out ? Tracking::Mode::kOptOut : Tracking::Mode::kEveryRead;
  }

  Session* redirect = nullptr;
  std::vector<std::string_view> prefixes;
  bool broadcasts = false;
  bool opts_in = false;
  bool opts_out = false;
  bool skips_own_writes = false;
};

void check_tracking_mode(const TrackingOptions& options, const Tracking* current) {
  using enum Tracking::Mode;
  constexpr std::string_view kHowToSwitch =
      "before disabling tracking for this client, and then re-enabling it with a different mode.";
  if (!options.broadcasts && !options.prefixes.empty())
    throw CommandError("ERR PREFIX option requires BCAST mode to be enabled");
  if (current != nullptr && (current->mode == kBroadcast) != options.broadcasts)
    throw CommandError(fmt::format("ERR You can't switch BCAST mode on/off {}", kHowToSwitch));
  if (options.broadcasts && (options.opts_in || options.opts_out))
    throw CommandError("ERR OPTIN and OPTOUT are not compatible with BCAST");
  if (options.opts_in && options.opts_out)
    throw CommandError("ERR You can't specify both OPTIN mode and OPTOUT mode");
  if (current != nullptr && (options.opts_in || options.opts_out) &&
      current->mode == (options.opts_in ? kOptOut : kOptIn))
    throw CommandError(fmt::format("ERR You can't switch OPTIN/OPTOUT mode {}", kHowToSwitch));
}

// The one of `prefixes`, which do not overlap each other, that begins `prefix` or begins with it.
const std::string* find_overlap(const Tracking::Prefixes& prefixes, std::string_view prefix) {
  const auto after = prefixes.lower_bound(prefix);
  if (after != prefixes.end() && after->starts_with(prefix)) return &*after;
  if (after != prefixes.begin() && prefix.starts_with(*std::prev(after))) return &*std::prev(after);
  return nullptr;
}

Tracking::Prefixes checked_prefixes(const TrackingOptions& options, const Tracking* current) {
  const auto refuse = [](std::string_view prefix, std::string_view kind, std::string_view other) {
    throw CommandError(
        fmt::format("ERR Prefix '{}' overlaps with {} prefix '{}'. Prefixes for a single client "
                    "must not overlap.",
                    prefix, kind, other));
  };
  Tracking::Prefixes prefixes;
  for (const std::string_view prefix : options.prefixes) {
    if (const auto* other = current == nullptr ? nullptr : find_overlap(current->prefixes, prefix))
      refuse(prefix, "an existing", *other);
    if (const auto* other = find_overlap(prefixes, prefix))
      refuse(*other, "another provided", prefix);
    prefixes.emplace(prefix);
  }
  if (options.broadcasts && prefixes.empty()) prefixes.emplace();
  return prefixes;
}

void client_tracking(Call& call, Session& session, const Clients& clients, Tracker& tracker) {
  const auto state = call.args.next();
  const TrackingOptions options(call.args, clients);
  if (is_word(state, "on")) {
    const Tracking* current = tracker.find(call.caller.id);
    check_tracking_mode(options, current);
    Session& receiver = options.redirect != nullptr ? *options.redirect : session;
    tracker.start(session.outbox,
                  {.mode = options.mode(),
                   .skips_own_writes = options.skips_own_writes,
                   .prefixes = checked_prefixes(options, current),
                   .redirect_id = options.redirect != nullptr ? receiver.caller.id : 0,
                   .receiver = &receiver.outbox});
  } else if (is_word(state, "off")) {
    tracker.stop(call.caller.id);
  } else {
    throw CommandError(errors::kSyntax);
  }
  call.reply.ok();
}

void client_caching(Call& call, Tracker& tracker) {
  Tracking* tracking = tracker.find(call.caller.id);
  if (tracking == nullptr) {
    throw CommandError(
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or "
        "OPTOUT mode enabled");
  }
  const bool caches = call.args.accept("yes");
  if (!caches) call.args.expect("no");
  if (tracking->mode != (caches ? Tracking::Mode::kOptIn : Tracking::Mode::kOptOut)) {
    throw CommandError(
        fmt::format("ERR CLIENT CACHING {} is only valid when tracking is enabled in {} mode.",
                    caches ? "YES" : "NO", caches ? "OPTIN" : "OPTOUT"));
  }
  // This request and the next, or else the transaction that this is part of.
  tracking->exception_lasts = call.caller.transaction ? 1 : 2;
  call.reply.ok();
}

void client_getredir(Call& call, Tracker& tracker) {
  call.reply.integer(tracker.redirect_of(call.caller.id));
}

std::vector<std::string_view> tracking_flags(const Tracking& tracking) {
  using enum Tracking::Mode;
  std::vector<std::string_view> flags = {"on"};
  if (tracking.mode == kBroadcast) flags.emplace_back("bcast");
  if (tracking.mode == kOptIn) flags.emplace_back("optin");
  if (tracking.mode == kOptOut) flags.emplace_back("optout");
  if (tracking.exception_lasts > 0)
    flags.emplace_back(tracking.mode == kOptIn ? "caching-yes" : "caching-no");
  if (tracking.skips_own_writes) flags.emplace_back("noloop");
  if (tracking.receiver == nullptr) flags.emplace_back("broken_redirect");
  return flags;
}

void client_trackinginfo(Call& call, Tracker& tracker) {
  const Tracking* tracking = tracker.find(call.caller.id);
  std::vector<std::string_view> flags = {"off"};
  std::vector<std::string_view> prefixes;
  if (tracking != nullptr) {
    flags = tracking_flags(*tracking);
    prefixes.assign(tracking->prefixes.begin(), tracking->prefixes.end());
  }
  Reply& reply = call.reply;
  reply.map(3);
  reply.bulk("flags");
  reply.set(flags.size());
  for (const std::string_view flag : flags) reply.bulk(flag);
  reply.field("redirect", tracker.redirect_of(call.caller.id));
  reply.bulk("prefixes");
  reply.bulks(prefixes);
}

}  // namespace

Rows tracking() {
  constexpr unsigned kOwn = kStale | kWhileLoading | kNoScript;
  static constexpr auto kRows = std::to_array<CommandRow>({
      {"client|tracking", -3, kOwn, kNoKeys, with_parts<client_tracking>,
       "(ON | OFF) [REDIRECT id] [(PREFIX prefix)...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
       "Has the server say when keys that this client may have cached change."},
      {"client|caching", 3, kOwn, kNoKeys, with_parts<client_caching>, "YES | NO",
       "Says whether the next request's keys are to be tracked."},
      {"client|getredir", 2, kOwn, kNoKeys, with_parts<client_getredir>, "",
       "Gives the client to which invalidations go: 0 for this one, -1 for none."},
      {"client|trackinginfo", 2, kOwn, kNoKeys, with_parts<client_trackinginfo>, "",
       "Describes this connection's tracking."},
  });
  return kRows;
}

}  // namespace venn::families
