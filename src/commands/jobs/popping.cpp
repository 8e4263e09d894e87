#include "venn/commands/jobs/popping.h"

#include <set>

#include "venn/commands/jobs/member_effects.h"
#include "venn/commands/jobs/set_replies.h"
#include "venn/config/event_classes.h"
#include "venn/core/set/sampler.h"
#include "venn/engine/slices/last_step.h"

namespace venn::jobs {
namespace {

// Up to this many are removed in place, in one step.
constexpr size_t kFewToPop = 8192;

void draw_into(std::vector<std::string>& members, Sampler& sampler, Reply& reply) {
  sampler.draw().with_text([&](std::string_view text) {
    reply.bulk(text);
    members.emplace_back(text);
  });
}

void pop_few(Call& call, std::string_view key, SetView from, size_t count) {
  Sampler sampler(from, count, call.random());
  while (!sampler.prepare_some()) {
  }
  std::vector<std::string> drawn;
  while (drawn.size() < count) draw_into(drawn, sampler, call.reply);
  const bool names_members = (call.config.notify_keyspace_events & event_class::kWithMembers) != 0;
  if (count == from.size() && !names_members) {
    call.log_as({"DEL", key});
    call.db.erase(key);
    return;
  }
  std::vector<std::string_view> removal = {"SREM", key};
  removal.insert(removal.end(), drawn.begin(), drawn.end());
  call.log_as(removal);
  call.db.remove_members(key, Texts(removal).subspan(2));
}

// A set divided, off to the side, into the members that are popped and those that are left.
class Division {
 public:
  Division(Call& call, const Value& whole, size_t wanted)
      : call_(call),
        key_(whole.label()),
        wanted_(wanted),
        takes_all_(wanted >= SetView(&whole).size()),
        lists_removals_(!takes_all_ && call.is_logged()),
        popped_(call.shared.reclaimer, takes_all_ ? whole.clone("") : Set::make_empty("")),
        left_(call.shared.reclaimer, takes_all_ ? Set::make_empty(key_) : whole.clone(key_)) {}

  SetView popped() const { return popped_.view(); }
  // Whether the members that were first drawn are no longer the answer.
  bool was_corrected() const { return !corrected_.empty(); }

  void note_drawn(const std::vector<std::string>& members) {
    if (takes_all_ || members.empty()) return;
    std::vector<std::string_view> removal = {"SREM", key_};
    removal.insert(removal.end(), members.begin(), members.end());
    edit(popped_).add_all(Texts(removal).subspan(2));
    edit(left_).remove_all(Texts(removal).subspan(2));
    if (lists_removals_) removals_.add(call_.db.index(), removal);
  }

  // Follows a change to the set, so that the draw is as uniform as one made after it.
  void follow(std::string_view member, bool is_present) {
    const bool is_left = left_.view().contains(member);
    if (is_present && is_left) leave(member);  // its deadline may have changed
    if (is_present == (is_left || popped().contains(member))) return;
    is_present ? admit(member) : dismiss(member);
  }

  void commit() {
    const Deadline deadline = call_.db.deadline(*call_.db.stored().find(key_));
    log_effects(deadline);
    edit(left_).compact();
    call_.db.put(std::move(left_.value), deadline);
  }

 private:
  Set edit(Draft<>& part) const { return {part.value, call_.shared.sets}; }

  void leave(std::string_view member) {
    const SetView now(call_.db.stored().find(key_));
    edit(left_).assign(member, now.deadline_of(member).value_or(kForever));
  }

  // As in reservoir sampling, the nth member has `wanted` chances in n.
  void admit(std::string_view member) {
    const size_t total = popped().size() + left_.view().size() + 1;
    if (call_.random().below(total) >= wanted_) {
      leave(member);
      return;
    }
    if (popped().size() == wanted_) move_one(popped_, left_);
    edit(popped_).add(member);
    corrected_.emplace(member);
  }

  void dismiss(std::string_view member) {
    if (edit(left_).remove(member)) return;
    edit(popped_).remove(member);
    corrected_.emplace(member);
    if (!left_.view().empty()) move_one(left_, popped_);
  }

  void move_one(Draft<>& from, Draft<>& to) {
    std::string member;
    from.view().pick(call_.random()).with_text([&](std::string_view text) { member = text; });
    edit(from).remove(member);
    if (&to == &left_) {
      leave(member);
    } else {
      edit(to).add(member);
    }
    corrected_.insert(std::move(member));
  }

  void log_state_of(std::string_view member) {
    const std::optional<int64_t> deadline = left_.view().deadline_of(member);
    if (deadline && deadline != kForever) {
      log_deadline(call_, key_, {&member, 1}, *deadline);
    } else {
      call_.log_as({deadline ? "SADD" : "SREM", key_, member});
    }
  }

  void log_effects(Deadline deadline) {
    if (lists_removals_) {
      call_.log_as(std::move(removals_));
      for (const std::string& member : corrected_) log_state_of(member);
      if (corrected_.empty()) return;
    } else if (left_.value->has_member_deadlines() && call_.is_logged()) {
      call_.log_as({"DEL", key_});
      left_.view().for_each([&](std::string_view member) { log_state_of(member); });
    } else {
      call_.log_as({"DEL", key_});
      log_members(call_, "SADD", key_, left_.view());
    }
    // The key may have been gone for a moment.
    if (deadline && !left_.view().empty())
      call_.log_as({"PEXPIREAT", key_, Decimal(*deadline).text()});
  }

  Call& call_;
  std::string key_;
  size_t wanted_;
  bool takes_all_;
  bool lists_removals_;
  Draft<> popped_;
  Draft<> left_;
  Effects removals_;
  std::set<std::string, std::less<>> corrected_;
};

Job draw_and_divide(Call& call, SetView from, size_t count, Division& division) {
  constexpr size_t kBatch = 256;
  Sampler sampler(from, count, call.random());
  while (!sampler.prepare_some()) co_await call.pause();
  std::vector<std::string> batch;
  for (size_t drawn = 1; drawn <= count; ++drawn) {
    draw_into(batch, sampler, call.reply);
    if (batch.size() == kBatch || drawn == count) {
      division.note_drawn(batch);
      batch.clear();
    }
    co_await call.pause_after_member();
  }
}

Job pop_many(Call& call, std::string_view key, SetView from, size_t wanted) {
  Division division(call, *from.value(), wanted);
  Job step = draw_and_divide(call, from, std::min(wanted, from.size()), division);
  co_await step;
  const auto redo = [&](Texts members) {
    const SetView now(call.db.stored().find(key));
    for (const std::string_view member : members) division.follow(member, now.contains(member));
  };
  step = reach_last_step(call, redo);
  co_await step;
  if (call.db.stored().find(key) != nullptr) division.commit();
  if (!division.was_corrected()) co_return;

  // The members are gone, so no limit may now keep them from the client.
  call.reply.discard_from(call.reply_start);
  const size_t limit = call.reply.limit();
  call.reply.set_limit(SIZE_MAX);
  call.reply.set(division.popped().size());
  step = write_distinct_draws(call, division.popped(), division.popped().size());
  co_await step;
  call.reply.set_limit(limit);
}

}  // namespace

Job pop_members(Call& call, std::string_view key, size_t wanted) {
  const SetView from = call.db.read_set(key);
  const size_t count = std::min(wanted, from.size());
  call.reply.check_room_for(count);
  call.reply.set(count);
  if (count > kFewToPop) return pop_many(call, key, from, wanted);
  if (count > 0) pop_few(call, key, from, count);
  return {};
}

}  // namespace venn::jobs
