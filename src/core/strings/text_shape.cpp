#include "venn/core/strings/text_shape.h"

#include <algorithm>
#include <array>

namespace venn {
namespace {

// Up to eight characters from `at`, made up to eight with zeros. It reads only within the text.
[[gnu::always_inline]] inline uint64_t characters_at(std::string_view text, size_t at,
                                                     size_t count) {
  if (count >= 8) return load<uint64_t>(&text[at]);
  uint64_t characters = hex::kZeros << (8 * count);
  if (at + count >= 8)
    return characters | (load<uint64_t>(&text[at + count - 8]) >> (64 - (8 * count)));
  for (size_t i = 0; i < count; ++i)
    characters |= uint64_t{load<uint8_t>(&text[at + i])} << (8 * i);
  return characters;
}

bool has_uuid_dashes(const char* uuid) {
  return uuid[8] == '-' && uuid[13] == '-' && uuid[18] == '-' && uuid[23] == '-';
}

// All but those.
[[gnu::always_inline]] inline std::array<uint64_t, 4> uuid_characters(const char* uuid) {
  const auto groups_at = [&](size_t at) {
    return load<uint32_t>(uuid + at) | (uint64_t{load<uint32_t>(uuid + at + 5)} << 32);
  };
  return {load<uint64_t>(uuid), groups_at(9), groups_at(19), load<uint64_t>(uuid + 28)};
}

[[gnu::always_inline]] inline bool pack_word(uint64_t characters, hex::Case letters, char* out) {
  const std::optional<uint32_t> nibbles = hex::parse(characters, letters);
  store(out, nibbles.value_or(0));
  return nibbles.has_value();
}

}  // namespace

TextShape::TextShape(std::string_view example, size_t begin, size_t end, Body body,
                     hex::Case letters)
    : affixes_(std::string(example).erase(begin, end - begin).append(kSlack, '\0')),
      length_(narrow(example.size())),
      prefix_size_(narrow(begin)),
      body_size_(narrow(end - begin)),
      body_(body),
      letters_(letters) {}

TextShape TextShape::common_to(Texts texts) {
  constexpr std::array kCases = {hex::Case::kLower, hex::Case::kUpper};
  const std::string_view first = texts.front();
  // All of them agree outside these.
  size_t begin = first.size();
  size_t end = 0;
  for (const std::string_view text : texts) {
    size_t at = 0;
    while (at < begin && text[at] == first[at]) ++at;
    begin = at;
    for (at = first.size(); at > end && text[at - 1] == first[at - 1];) --at;
    end = at;
  }

  for (const hex::Case letters : kCases) {
    // The last word has room for more digits, which a counter will soon need.
    size_t from = begin;
    while ((end - from) % 8 != 0 && from > 0 &&
           hex::parse(characters_at(first, from - 1, 1), letters))
      --from;
    if (TextShape shape(first, from, end, Body::kHex, letters); shape.fits_all(texts)) return shape;
  }
  for (size_t from = end - std::min(end, kUuidLength);
       from <= begin && from + kUuidLength <= first.size(); ++from) {
    if (first[from + 8] != '-') continue;
    for (const hex::Case letters : kCases) {
      TextShape shape(first, from, from + kUuidLength, Body::kUuid, letters);
      if (shape.fits_all(texts)) return shape;
    }
  }
  return {first, begin, end, Body::kBytes, hex::Case::kLower};
}

// The kinds are bytes, then lower and upper case hex, then lower and upper case UUIDs.
std::string TextShape::encode() const {
  const unsigned kind = (2 * static_cast<unsigned>(body_)) +
                        (letters_ == hex::Case::kUpper ? 1 : 0) - (keeps_bytes() ? 0 : 1);
  return std::string{static_cast<char>(kind), static_cast<char>(body_size_),
                     static_cast<char>(prefix_size_)} +
         affixes_.substr(0, affixes_.size() - kSlack);
}

std::optional<TextShape> TextShape::decode(std::string_view bytes) {
  if (bytes.size() < 3) return {};
  const size_t kind = load<uint8_t>(bytes.data());
  const size_t body_size = load<uint8_t>(&bytes[1]);
  const size_t prefix_size = load<uint8_t>(&bytes[2]);
  std::string example(bytes.substr(3));
  if (kind > 4 || prefix_size > example.size() || example.size() + body_size > kMaxLength)
    return {};
  const auto body = static_cast<Body>((kind + 1) / 2);
  if (body == Body::kUuid && body_size != kUuidLength) return {};
  const hex::Case letters = kind == 2 || kind == 4 ? hex::Case::kUpper : hex::Case::kLower;
  return TextShape(example.insert(prefix_size, body_size, '0'), prefix_size,
                   prefix_size + body_size, body, letters);
}

bool TextShape::fits_all(Texts texts) const {
  std::array<char, kMaxLength + kSlack> record;
  return std::ranges::all_of(texts,
                             [&](std::string_view text) { return pack(text, record.data()); });
}

[[gnu::always_inline]] inline bool TextShape::has_affixes(std::string_view text) const {
  const size_t suffix = suffix_size();
  return same_bytes({text.data(), prefix_size_}, {affixes_.data(), prefix_size_}) &&
         (suffix == 0 ||
          same_bytes({end_of(text) - suffix, suffix}, {affixes_.data() + prefix_size_, suffix}));
}

// In registers, since reading an unpacked text would wait for the stores that wrote it.
bool TextShape::spells(const char* record, std::string_view text) const {
  if (text.size() != length_ || !has_affixes(text)) return false;
  const char* const body = text.data() + prefix_size_;
  if (body_ == Body::kBytes) return same_bytes({body, body_size_}, {record, body_size_});
  uint64_t differences = 0;
  if (body_ == Body::kHex) {
    for (size_t at = 0; at < body_size_; at += 8)
      differences |= characters_at(text, prefix_size_ + at, body_size_ - at) ^
                     digits_at(record + (at / 2), letters_);
    return differences == 0;
  }
  const std::array<uint64_t, 4> words = uuid_characters(body);
  for (size_t i = 0; i < words.size(); ++i)
    differences |= words[i] ^ digits_at(record + (4 * i), letters_);
  return differences == 0 && has_uuid_dashes(body);
}

bool TextShape::pack(std::string_view text, char* record) const {
  const char* const body = text.data() + prefix_size_;
  if (!has_affixes(text)) return false;
  if (body_ == Body::kHex) return pack_hex(text, record);
  if (body_ == Body::kUuid) return pack_uuid(body, record);
  copy_bytes(record, {body, body_size_});
  return true;
}

bool TextShape::pack_hex(std::string_view text, char* record) const {
  for (size_t at = 0; at < body_size_; at += 8) {
    const uint64_t characters = characters_at(text, prefix_size_ + at, body_size_ - at);
    if (!pack_word(characters, letters_, record + (at / 2))) return false;
  }
  return true;
}

bool TextShape::pack_uuid(const char* body, char* record) const {
  const std::array<uint64_t, 4> words = uuid_characters(body);
  for (size_t i = 0; i < words.size(); ++i) {
    if (!pack_word(words[i], letters_, record + (4 * i))) return false;
  }
  return has_uuid_dashes(body);
}

}  // namespace venn
