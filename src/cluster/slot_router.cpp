#include "venn/cluster/slot_router.h"

#include <fmt/format.h>

#include "venn/cluster/endpoint.h"

namespace venn::cluster {
namespace {

bool has_at_most_one_key(const Command& command) {
  const KeyPositions& keys = command.keys;
  return keys.first == keys.last && keys.count_at == 0 && keys.find == nullptr &&
         keys.routing != Routing::kByChannels && !command.has(kRunsQueue);
}

bool may_serve_from(const Membership& membership, const Caller& caller, Routing routing,
                    unsigned flags) {
  const bool only_reads = caller.reads_from_replica && (flags & (kWrite | kAnnounces)) == 0;
  return membership.leads() ||
         (membership.follows() && (only_reads || routing == Routing::kByChannels));
}

}  // namespace

bool SlotRouter::check(const Caller& caller, const Request& request) {
  layout_.refresh_if_changed();
  const Command& command = *request.command;
  if (layout_.serves_every_slot() && has_at_most_one_key(command)) return true;
  Survey survey;
  unsigned flags = command.flags;
  if (command.has(kRunsQueue) && caller.transaction) {
    for (const auto& [queued, words] : caller.transaction->queued)
      add(survey, caller, *queued, words.words());
    flags = caller.transaction->flags;
  } else {
    add(survey, caller, command, request.words);
  }
  const Verdict verdict = judge(survey, caller, command.keys.routing, flags);
  if (verdict > Verdict::kWait) refuse(verdict, survey.slot.value_or(0), caller);
  return verdict == Verdict::kHere;
}

std::optional<HashSlot> SlotRouter::check_in_script(const Caller& caller, const Request& request) {
  const Command& command = *request.command;
  Survey survey;
  add(survey, caller, command, request.words);
  switch (judge(survey, caller, command.keys.routing, command.flags)) {
    case Verdict::kHere:
      return survey.slot;
    case Verdict::kCrossSlot:
      throw CommandError(fmt::format(
          "ERR Command '{}' in script attempted to access keys that don't hash to the same slot",
          command.name));
    case Verdict::kTryAgain:
      throw CommandError(
          fmt::format("ERR Unable to execute multiple keys command '{}' in script because "
                      "undeclared keys were accessed during rehashing of the slot",
                      command.name));
    case Verdict::kUnowned:
      throw CommandError("ERR Script attempted to access a slot not served");
    case Verdict::kDown:
      throw CommandError("ERR Script attempted to access a key while the cluster is down");
    default:
      throw CommandError("ERR Script attempted to access a non local key in a cluster node");
  }
}

std::optional<HashSlot> SlotRouter::slot_for(const Caller& caller, const Request& request) const {
  Survey survey;
  add(survey, caller, *request.command, request.words);
  return survey.slot;
}

void SlotRouter::add(Survey& survey, const Caller& caller, const Command& command,
                     Texts words) const {
  const auto add_name = [&](std::string_view name) {
    const HashSlot slot = slot_of(name);
    if (!survey.slot) {
      survey.slot = slot;
      survey.first_key = name;
    }
    survey.crosses_slots |= slot != survey.slot;
    return slot;
  };
  if (command.keys.routing == Routing::kByChannels) {
    const size_t count = command.has(kChannelAt1) ? 1 : words.size() - 1;
    for (const std::string_view channel : words.subspan(1, count)) add_name(channel);
    return;
  }
  command.keys.for_each(words, [&](std::string_view key) {
    if (!layout_.is_moving(add_name(key))) return;
    survey.has_several_keys |= key != survey.first_key;
    const bool is_present = DatabaseHandle(database_, caller.moment).find_live(key) != nullptr;
    (is_present ? survey.has_present_keys : survey.has_missing_keys) = true;
    survey.has_departing_keys |= !is_present && locks_.is_locked(key, LockMode::kNoWriters);
  });
}

SlotRouter::Verdict SlotRouter::judge(const Survey& survey, const Caller& caller, Routing routing,
                                      unsigned flags) const {
  using enum Verdict;
  if (!survey.slot) return kHere;
  const Membership& membership = layout_.membership();
  const Shard* owner = layout_.owner(*survey.slot);
  if (owner == nullptr) return kUnowned;
  if (survey.crosses_slots) return kCrossSlot;
  if (membership.own_shard() == nullptr) return kDown;

  const bool may_serve = may_serve_from(membership, caller, routing, flags);
  // Its successor would send the client back until it has been promoted.
  if (!may_serve && availability_.is_failing_over) return kWait;
  const bool is_own = owner == membership.own_shard();
  // A primary by the others' account and a replica by its own can only wait for them to agree.
  if (!may_serve) return owner->primary.is_me ? kDown : kMoved;
  if (!layout_.is_moving(*survey.slot)) return is_own ? kHere : kMoved;

  if (routing == Routing::kExports) return kHere;
  // Until its replicas know that a key has left, a failover would bring the old copy back.
  if (survey.has_departing_keys) return kWait;
  const SlotRecord record = layout_.record_of(*survey.slot);
  if (is_own && (record.leaving_for.empty() || !survey.has_missing_keys)) return kHere;
  if (is_own) return survey.has_present_keys ? kTryAgain : kAsk;
  const bool is_asking = caller.asking != 0 || routing == Routing::kImports;
  if (record.arriving_from.empty() || !is_asking) return kMoved;
  return survey.has_several_keys && survey.has_missing_keys ? kTryAgain : kHere;
}

void SlotRouter::refuse(Verdict verdict, HashSlot slot, const Caller& caller) const {
  using enum Verdict;
  if (verdict == kCrossSlot)
    throw Misrouted("CROSSSLOT Keys in request don't hash to the same slot");
  if (verdict == kTryAgain)
    throw Misrouted("TRYAGAIN Multiple keys request during rehashing of slot");
  if (verdict == kDown) throw Misrouted("CLUSTERDOWN The cluster is down");
  const Shard* shard = verdict == kAsk
                           ? layout_.membership().find(layout_.record_of(slot).leaving_for)
                           : layout_.owner(slot);
  if (shard == nullptr) throw Misrouted("CLUSTERDOWN Hash slot not served");
  const Endpoint endpoint(shard->primary, caller.peer, config_);
  throw Misrouted(fmt::format("{} {} {}:{}", verdict == kAsk ? "ASK" : "MOVED", slot,
                              endpoint.preferred.value_or(""), endpoint.port));
}

}  // namespace venn::cluster
