#include "venn/storage/lineage.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include <fmt/format.h>

#include "venn/core/text.h"

namespace venn {
namespace {

constexpr size_t kHistoryDigits = 16;

std::optional<uint64_t> parse_history(std::string_view digits) {
  uint64_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number, 16);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::string encode_mark(Lineage::Mark mark) {
  return fmt::format("{:016x}:{}", mark.history, mark.offset);
}

}  // namespace

uint64_t Lineage::number_of(std::string_view id) {
  return parse_history(id.substr(0, kHistoryDigits)).value_or(0);
}

bool Lineage::includes(const Lineage& other) const {
  const Mark last = other.marks_.back();
  return std::ranges::any_of(marks_, [&](Mark mark) {
    return mark.history == last.history && mark.offset >= last.offset;
  });
}

void Lineage::begin(uint64_t history) {
  constexpr size_t kMostMarks = 32;
  std::erase_if(marks_, [&](Mark mark) { return mark.history == history; });
  if (marks_.size() == kMostMarks) marks_.erase(marks_.begin());
  marks_.push_back({history, 0});
}

std::string Lineage::encode() const {
  std::string text;
  for (const Mark mark : marks_) text.append(text.empty() ? "" : ",").append(encode_mark(mark));
  return text;
}

std::string Lineage::encode_newest() const { return encode_mark(marks_.back()); }

bool Lineage::decode(std::string_view text) {
  while (!text.empty()) {
    std::string_view mark = take_until(text, ',');
    const auto history = parse_history(take_until(mark, ':'));
    const auto offset = parse_integer(mark);
    if (!history || !offset) return false;
    advance(*history, *offset);
  }
  return true;
}

}  // namespace venn
