#include "venn/core/algebra/score_sorter.h"

#include <limits>
#include <tuple>

namespace venn {
namespace {

// The sorter orders by score, then by a text, and then by the member. An id's text is a zero and
// then its bytes, the highest first, and it needs no member. Every string's comes after those.
constexpr std::string_view kTextOfStrings = "\1";

}  // namespace

ScoreSorter::ScoreSorter(const Sorter::Options& options, std::optional<Entry> after)
    : sorter_(options), descends_(options.descends) {
  if (after) after_ = item_of(*after, text_of_after_);
}

Sorter::Item ScoreSorter::item_of(double score, uint64_t id, IdText& text) {
  text[0] = 0;
  for (size_t at = text.size() - 1; at > 0; --at, id >>= 8) text[at] = static_cast<char>(id);
  return {score, std::string_view(text.data(), text.size()), ""};
}

Sorter::Item ScoreSorter::item_of(const Entry& entry, IdText& text) {
  const auto number = parse_integer(entry.member);
  if (number) return item_of(entry.score, to_id(*number), text);
  return {entry.score, kTextOfStrings, entry.member};
}

void ScoreSorter::add_item(const Sorter::Item& item) {
  const auto order = [](const Sorter::Item& of) { return std::tie(of.score, of.text, of.member); };
  if (!after_ || (descends_ ? order(item) < order(*after_) : order(item) > order(*after_)))
    sorter_.add(item);
}

void ScoreSorter::add(const Entry& entry) {
  IdText text;
  add_item(item_of(entry, text));
}

void ScoreSorter::add(IdKind kind, Ids ids, std::span<const double> scores,
                      const Dictionary& dictionary) {
  double least = -std::numeric_limits<double>::infinity();
  double greatest = -least;
  if (after_) (descends_ ? greatest : least) = after_->score;
  if (const auto last = bar()) (descends_ ? least : greatest) = last->score;

  std::array<uint64_t, 256> entrants;
  std::array<double, entrants.size()> their_scores;
  size_t count = 0;
  for (size_t i = 0; i < ids.size(); ++i) {
    entrants[count] = ids[i];
    their_scores[count] = scores[i];
    count += static_cast<size_t>(scores[i] >= least) & static_cast<size_t>(scores[i] <= greatest);
  }
  if (kind == IdKind::kString) {
    dictionary.for_each_text({entrants.data(), count}, [&, i = size_t{0}](auto member) mutable {
      add_item({their_scores[i++], kTextOfStrings, member});
    });
    return;
  }
  IdText text;
  for (size_t i = 0; i < count; ++i) add_item(item_of(their_scores[i], entrants[i], text));
}

std::optional<ScoreSorter::Bar> ScoreSorter::bar() {
  const auto last = sorter_.item_to_beat();
  if (!last) return {};
  return Bar{last->score, last->text == kTextOfStrings ? IdKind::kString : IdKind::kInteger};
}

ScoreSorter::Entry ScoreSorter::next() {
  const Sorter::Item item = sorter_.next_item();
  if (item.text == kTextOfStrings) return {item.score, item.member};
  uint64_t id = 0;
  for (const char byte : item.text.value_or("")) id = (id << 8) | static_cast<uint8_t>(byte);
  spelled_ = Decimal(from_id(id));
  return {item.score, spelled_.text()};
}

}  // namespace venn
