#include "venn/engine/execution/journal.h"

#include <vector>

#include "venn/db/database.h"
#include "venn/resp/request_parser.h"
#include "venn/storage/foreign/portability.h"

namespace venn {
namespace {

// Those that expired together with their key, so that a replica can announce them too. Naming very
// many would be a stall.
std::vector<std::string> last_members(const Change& change) {
  constexpr size_t kMostNamed = 1024;
  std::vector<std::string> members;
  const SetView dropped(change.event == kMembersExpired ? change.dropped : nullptr);
  if (dropped.size() <= kMostNamed)
    dropped.for_each([&](std::string_view member) { members.emplace_back(member); });
  return members;
}

}  // namespace

void Effects::add(size_t database, Texts effect) {
  if (count_++ == 0) first_database_ = database_ = database;
  select(database);
  encode_request(bytes_, effect);
  reach_.narrow_to(reach_of(effect));
}

void Effects::select(size_t database) {
  if (std::exchange(database_, database) == database) return;
  encode_request(bytes_, {"SELECT", std::to_string(database)});
}

void Effects::append(const Effects& later) {
  if (later.count_ == 0) return;
  if (count_ == 0) first_database_ = database_ = later.first_database_;
  select(later.first_database_);
  bytes_ += later.bytes_;
  count_ += later.count_;
  reach_.narrow_to(later.reach_);
  database_ = later.database_;
}

void Journal::record(Effects effects) {
  if (!is_wanted() || effects.count_ == 0) return;
  if (pending_.empty()) {
    pending_ = std::move(effects);
    return;
  }
  add_to_targets([&](Effects& target) { target.append(effects); });
}

void Journal::record(size_t database, Texts effect, const Effects& result) {
  if (result.empty() || !wants_results()) {
    record(database, effect);
    return;
  }
  part_targets();
  if (targets_.log) pending_.add(database, effect);
  if (targets_.replicas) pending_.for_replicas_->append(result);
}

void Journal::part_targets() {
  if (pending_.for_replicas_) return;
  pending_.for_replicas_ = std::make_unique<Effects>();
  pending_.for_replicas_->append(pending_);
}

void Journal::announce(Texts command) {
  if (is_streaming() && targets_.replicas) encode_request(pending_.announcements_, command);
}

void Journal::on_change(const Change& change) {
  if (!is_wanted()) return;
  if (change.event == kAboutToFlush) {
    pending_.swaps_databases_ = true;
    return;
  }
  std::vector<std::string_view> deletion = {"DEL", change.key};
  const std::vector<std::string> last = last_members(change);
  deletion.insert(deletion.end(), change.members.begin(), change.members.end());
  deletion.insert(deletion.end(), last.begin(), last.end());
  if (deletion.size() > 2)
    deletion[0] =
        removal_command(last.empty() ? *change.database.find(change.key) : *change.dropped);
  // After a swap the key is in this database only for those who have seen it. That never pauses.
  if (pending_.swaps_databases_ && !pending_.empty()) {
    pending_.add(change.database.index(), deletion);
    return;
  }
  dropped_.add(change.database.index(), deletion);
  hand_over(dropped_);
}

void Journal::hand_over(Effects& effects) {
  constexpr size_t kKeptBytes = size_t{1} << 20;
  if (is_closed_) return;
  const std::unique_ptr<Effects> apart = std::move(effects.for_replicas_);
  if (effects.count_ > 0 && persistence_.is_logging())
    persistence_.append(effects.first_database_, effects.finish());
  if (Effects& streamed = apart ? *apart : effects; streamed.count_ > 0 && is_streaming()) {
    if (streamed.reach_ != Reach()) stream_.restrict_next(streamed.reach_);
    stream_.add_effects(streamed.first_database_, streamed.finish(), streamed.count_ > 1);
  }
  if (!effects.announcements_.empty()) stream_.add_bytes(std::exchange(effects.announcements_, {}));
  effects.count_ = 0;
  effects.reach_ = {};
  effects.bytes_.clear();
  if (effects.bytes_.capacity() > kKeptBytes) effects.bytes_.shrink_to_fit();
}

}  // namespace venn
