#include "venn/core/algebra/id_tally.h"

#include <algorithm>

#include "venn/core/ids/id_sort.h"

namespace venn {
namespace {

Containers of_first_chunk(Containers containers) {
  const auto is_beyond = [&](const Container& each) { return each.start != containers[0].start; };
  return {containers.begin(), std::ranges::find_if(containers, is_beyond)};
}

}  // namespace

bool IdTally::step() {
  using enum IdSweep::Found;
  is_in_counters_ = false;
  listed_.clear();
  scratch_.clear();
  if (ids_left_.empty() && containers_left_.empty()) {
    const IdSweep::Found found = sweep_.step();
    if (found == kNothing || found == kEnd) return found != kEnd;
    const bool is_crowded = found == kChunk && sweep_.ids().size() >= counters_.fewest_worthwhile();
    if (found == kPartOfChunk || is_in_parts_ || is_crowded) {
      add_to_counters(sweep_.first_id(), sweep_.ids(), sweep_.containers());
      is_in_parts_ = found == kPartOfChunk;
      is_in_counters_ = !is_in_parts_;
      return true;
    }
    sort_ids(sweep_.ids(), scratch_);
    std::ranges::sort(sweep_.containers(), {}, &Container::start);
    ids_left_ = sweep_.ids();
    containers_left_ = sweep_.containers();
  }
  count_next_batch();
  return true;
}

void IdTally::add_to_counters(uint64_t start, Ids ids, Containers containers) {
  if (!is_in_parts_) counters_.reset(start);
  counters_.add(ids, containers);
}

// A batch is one crowded chunk, or what lies before the next.
void IdTally::count_next_batch() {
  constexpr size_t kMostListed = 2048;
  while (!containers_left_.empty()) {
    const Containers group = of_first_chunk(containers_left_);
    const uint64_t start = group.front().start;
    const size_t size = IdBlock(group).size();
    if (size >= counters_.fewest_worthwhile() || listed_.size() >= kMostListed) {
      if (!listed_.empty() || (!ids_left_.empty() && ids_left_.front() < start)) break;
      add_to_counters(start, take_ids_through(chunk_last(start)), group);
      containers_left_ = containers_left_.subspan(group.size());
      is_in_counters_ = true;
      return;
    }
    listed_.resize(listed_.size() + size);
    uint64_t* out = &listed_[listed_.size() - size];
    for (const Container& each : group) out = each.write_ids(out);
    containers_left_ = containers_left_.subspan(group.size());
  }
  const uint64_t last = containers_left_.empty() ? UINT64_MAX : containers_left_.front().start - 1;
  const Ids scattered = take_ids_through(last);
  listed_.insert(listed_.end(), scattered.begin(), scattered.end());
  count_repeats();
}

Ids IdTally::take_ids_through(uint64_t last) {
  const Ids taken = ids_left_.first(count_through(ids_left_, last));
  ids_left_ = ids_left_.subspan(taken.size());
  return taken;
}

void IdTally::count_repeats() {
  if (listed_.empty()) return;
  sort_ids(listed_, scratch_);
  counts_.assign(listed_.size(), 0);
  size_t last = 0;
  uint64_t previous = listed_.front();
  for (const uint64_t id : listed_) {
    last += static_cast<size_t>(id != std::exchange(previous, id));
    listed_[last] = id;
    ++counts_[last];
  }
  listed_.resize(last + 1);
}

IdBlock IdTally::select(Quorum quorum) {
  scratch_.clear();
  if (is_in_counters_) {
    selected_ = counters_.select(quorum, scratch_);
    return selected_.size == 0 ? IdBlock() : IdBlock(Containers(&selected_, 1));
  }
  auto* const passing = scratch_.take<uint64_t>(listed_.size());
  size_t size = 0;
  for (size_t i = 0; i < listed_.size(); ++i) {
    passing[size] = listed_[i];
    size += static_cast<size_t>(quorum.is_met_by(counts_[i]));
  }
  return IdBlock(Ids(passing, size));
}

size_t IdTally::count_of(uint64_t id) const {
  return is_in_counters_ ? counters_.count_of(id) : counts_[count_below(Ids(listed_), id)];
}

}  // namespace venn
