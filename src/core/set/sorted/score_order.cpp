#include "venn/core/set/sorted/score_order.h"

#include <algorithm>
#include <charconv>

namespace venn {

void OrderLeaf::insert(size_t index, ScoredId entry) {
  const bool is_string = entry.member.kind == IdKind::kString;
  const uint64_t plain = is_string ? entry.member.id : entry.member.id ^ to_id(0);
  if (plain > INT32_MAX && stride_ == kNarrow) widen();
  char* const room = bytes_.open(size() * stride_, index * stride_, stride_);
  store(room, entry.score);
  if (stride_ == kNarrow) {
    store(room + 8, static_cast<uint32_t>((plain << 1) | (is_string ? 1 : 0)));
  } else {
    store(room + 8, entry.member.id);
    store(room + 16, entry.member.kind);
  }
  ++size_;
}

void OrderLeaf::erase(size_t index, size_t count) {
  bytes_.close(size() * stride_, index * stride_, count * stride_);
  size_ = static_cast<uint16_t>(size_ - count);
}

void OrderLeaf::move_tail(size_t index, OrderLeaf& to) {
  to.bytes_.resize((to.size() + size() - index) * to.stride_);
  for (size_t at = index; at < size(); ++at) to.insert(to.size(), (*this)[at]);
  erase(index, size() - index);
}

void OrderLeaf::widen() {
  OrderLeaf wide;
  wide.stride_ = kWide;
  for (size_t at = 0; at < size(); ++at) wide.insert(at, (*this)[at]);
  bytes_ = std::move(wide.bytes_);
  stride_ = kWide;
}

std::string_view ScoreOrder::text_of(MemberId member, TextBuffer& buffer) const {
  if (member.kind == IdKind::kString)
    return dictionary_->text(static_cast<uint32_t>(member.id), buffer);
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), from_id(member.id)).ptr};
}

int ScoreOrder::compare_text(MemberId member, std::string_view text) const {
  TextBuffer buffer;
  return text_of(member, buffer).compare(text);
}

auto ScoreOrder::up_to(double score, std::string_view text) const {
  return [=, this](const ScoredId& entry) {
    return entry.score != score ? entry.score < score : compare_text(entry.member, text) <= 0;
  };
}

size_t ScoreOrder::count_before(double score, std::string_view member) const {
  return count([&](const ScoredId& entry) {
    return entry.score != score ? entry.score < score : compare_text(entry.member, member) < 0;
  });
}

void ScoreOrder::insert(ScoredId entry, std::string_view text) {
  const auto passes = up_to(entry.score, text);
  tree_.edit(passes, [&](OrderLeaf& leaf) { leaf.insert(leaf.count(passes), entry); });
}

void ScoreOrder::erase(double score, std::string_view text) {
  const auto passes = up_to(score, text);
  tree_.edit(passes, [&](OrderLeaf& leaf) { leaf.erase(leaf.count(passes) - 1, 1); });
}

void ScoreOrder::erase_ranks(size_t first, size_t count) {
  while (count > 0) {
    tree_.edit_at(first, [&](OrderLeaf& leaf, size_t index) {
      const size_t here = std::min(count, leaf.size() - index);
      leaf.erase(index, here);
      count -= here;
    });
  }
}

}  // namespace venn
