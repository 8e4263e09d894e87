#pragma once

#include <optional>
#include <span>

#include "venn/core/algebra/id_kernels.h"
#include "venn/core/algebra/member_kernels.h"
#include "venn/core/algebra/plan.h"
#include "venn/core/algebra/sink.h"
#include "venn/core/ids/descent.h"

// The kernels for each part of a result, in the one shape that a Walk uses. `deliver` returns false
// if the sink has had only some of the block, and must then be called again.
namespace venn {

class MemberPart {
 public:
  using Block = Texts;

  MemberPart(const Plan& /*plan*/, const Route& /*route*/, const Dictionary& dictionary,
             WorkingMemory& memory)
      : kernels_(dictionary.hasher(), memory) {}

  static size_t work_of(Block members) { return 32 + (2 * members.size()); }

  static std::optional<Window> next_window(uint64_t /*position*/, size_t /*share*/) {
    return Window{0, UINT64_MAX};
  }
  Block read(SetView set, Window /*window*/, Arena& scratch) { return kernels_.read(set, scratch); }
  Block filter(Operator op, Block candidates, SetView set, Arena& scratch) {
    return kernels_.filter(op, candidates, set, scratch);
  }
  Block combine(Operator op, Block left, Block right, Arena& scratch) {
    return kernels_.combine(op, left, right, scratch);
  }
  static bool deliver(Block members, Sink& sink, size_t& /*work*/) {
    sink.put(members);
    return true;
  }

 private:
  MemberKernels kernels_;
};

class IdPart {
 public:
  using Block = IdBlock;

  IdPart(const Plan& plan, const Route& route, const Dictionary& dictionary, WorkingMemory& memory)
      : drivers_(plan.drivers()),
        kind_(plan.kind()),
        kernels_(kind_),
        dictionary_(dictionary),
        descends_(route.descends),
        spelled_(memory.arena()),
        resume_(route.from) {}

  static size_t work_of(const Block& ids) {
    if (ids.is_list()) return ids.size() / 2;
    size_t work = 0;
    for (const Container& each : ids.containers()) work += 8 + (each.bytes() / 64);
    return work;
  }

  std::optional<Window> next_window(uint64_t position, size_t share) const {
    return descends_ ? kernels_.previous_window(drivers_, position, share)
                     : kernels_.next_window(drivers_, position, share);
  }
  Block read(SetView set, Window window, Arena& scratch) const {
    return kernels_.read(set, window, scratch);
  }
  Block filter(Operator op, const Block& candidates, SetView set, Arena& scratch) const {
    return kernels_.filter(op, candidates, set, scratch);
  }
  static Block combine(Operator op, const Block& left, const Block& right, Arena& scratch) {
    return IdKernels::combine(op, left, right, scratch);
  }

  size_t count(Operator op, const Block& candidates, SetView set, Arena& scratch) const {
    return kernels_.count(op, candidates, set, scratch);
  }

  // A few bytes of runs can stand for millions of ids, too many to spell out in one step.
  bool deliver(const Block& ids, Sink& sink, size_t& work) {
    constexpr size_t kMaxSpelled = 1024;
    const bool spells = sink.use() == Sink::Use::kSpells;
    if (spells) work += 2 * ids.size();
    if (!spells || (ids.size() <= kMaxSpelled && !sink.route().is_ordered())) {
      sink.put(ids, kind_, dictionary_);
      return true;
    }
    spelled_.clear();
    const size_t most = std::min({kMaxSpelled, ids.size(), sink.room()});
    const std::span room(spelled_.take<uint64_t>(most), most);
    const bool is_all = descends_ ? deliver_down(ids, room, sink) : deliver_up(ids, room, sink);
    return is_all || sink.room() == 0;
  }

 private:
  bool deliver_up(const Block& ids, std::span<uint64_t> room, Sink& sink) {
    size_t count = 0;
    const bool is_all = ids.visit_from(resume_, [&](uint64_t id) {
      resume_ = id;
      if (count == room.size()) return false;
      room[count++] = id;
      return true;
    });
    sink.put(IdBlock(room.first(count)), kind_, dictionary_);
    return is_all;
  }

  bool deliver_down(const Block& ids, std::span<uint64_t> room, Sink& sink) {
    const Ids some = greatest_ids(ids, resume_, room);
    if (some.empty()) return true;
    sink.put(IdBlock(some));
    resume_ = some.front() - 1;
    return some.front() == ids.front();
  }

  std::span<const SetView> drivers_;
  IdKind kind_;
  IdKernels kernels_;
  const Dictionary& dictionary_;
  bool descends_;
  Arena spelled_;
  uint64_t resume_;
};

}  // namespace venn
