#include "venn/core/set/sampler.h"

namespace venn {
namespace {

constexpr size_t kSamplerStep = 2048;

// Texts are told apart by address, and no set keeps one here.
constexpr char kNobodysText = 0;
Member nobody() { return Member(std::string_view(&kNobodysText, 1)); }

bool is_same_member(Member left, Member right) {
  return left.identity() == right.identity() && left.is_number() == right.is_number();
}

}  // namespace

Sampler::Sampler(SetView set, size_t count, Random& random)
    : set_(set),
      random_(random),
      count_(count),
      selects_(count > set.size() / 16),
      unscanned_(set.size()),
      multiplier_(random() | 1) {}

bool Sampler::prepare_some() { return selects_ ? select_some() : clear_some(); }

// Taking each member with the odds of places left to members left makes every subset equally
// likely.
bool Sampler::select_some() {
  cursor_ = set_.scan(cursor_, kSamplerStep, [&](Member member) {
    if (random_.below(unscanned_--) < count_ - winners_.size()) winners_.push_back(member);
  });
  return winners_.size() == count_;
}

bool Sampler::clear_some() {
  const size_t end = std::min(2 * count_, drawn_.size() + kSamplerStep);
  while (drawn_.size() < end) drawn_.push_back(nobody());
  return end == 2 * count_;
}

Member Sampler::draw() {
  if (selects_) {
    std::swap(winners_[random_.below(winners_.size())], winners_[winners_.size() - 1]);
    return winners_.pop_back();
  }
  for (;;) {
    if (const Member member = set_.pick(random_); note_if_new(member)) return member;
  }
}

bool Sampler::note_if_new(Member member) {
  // The multiplier is random, so that no choice of ids can crowd the table.
  const uint64_t hash = member.identity() * multiplier_;
  auto slot = static_cast<size_t>((Uint128{hash} * drawn_.size()) >> 64);
  while (!is_same_member(drawn_[slot], nobody())) {
    if (is_same_member(drawn_[slot], member)) return false;
    if (++slot == drawn_.size()) slot = 0;
  }
  drawn_[slot] = member;
  return true;
}

}  // namespace venn
