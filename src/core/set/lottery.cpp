#include "venn/core/set/lottery.h"

namespace venn {

Lottery::Lottery(SetView set, size_t count, Random& random)
    : set_(set), random_(random), shuffles_(count > set.size() / 16) {
  if (shuffles_) remaining_.reserve(set.size());
}

bool Lottery::prepare_some() {
  if (shuffles_)
    cursor_ = set_.scan(cursor_, 1024, [&](Member member) { remaining_.push_back(member); });
  return cursor_ == 0;
}

Member Lottery::draw() {
  if (shuffles_) {
    std::swap(remaining_[random_.below(remaining_.size())], remaining_.back());
    const Member member = remaining_.back();
    remaining_.pop_back();
    return member;
  }
  for (;;) {
    const Member member = set_.pick(random_);
    if ((member.is_number() ? drawn_numbers_ : drawn_texts_).insert(member.identity()))
      return member;
  }
}

}  // namespace venn
