#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "venn/core/bytes.h"
#include "venn/core/strings/hex.h"
#include "venn/core/text.h"

namespace venn {

// What some strings of one length have in common: a prefix, a suffix, and the kind of *body* that
// lies between them. Each string is then a *record* of one size, which holds only its body.
// Packing is exact: a string that would not unpack to the same bytes does not fit.
class TextShape {
 public:
  static constexpr size_t kMaxLength = 160;
  // `pack` and `unpack` may write this many bytes past their result.
  static constexpr size_t kSlack = 16;

  // The shape that every string of this length fits.
  explicit TextShape(size_t length)
      : affixes_(kSlack, '\0'), length_(narrow(length)), body_size_(length_) {}
  // The best that all of these fit. They must differ, and be of one length.
  static TextShape common_to(Texts texts);

  // As it is stored: the body's kind, its size, the prefix's size, and then both affixes.
  std::string encode() const;
  static std::optional<TextShape> decode(std::string_view bytes);

  bool operator==(const TextShape&) const = default;
  size_t length() const { return length_; }
  size_t prefix_size() const { return prefix_size_; }
  bool keeps_bytes() const { return body_ == Body::kBytes; }
  size_t record_size() const {
    if (body_ == Body::kBytes) return body_size_;
    return body_ == Body::kUuid ? 16 : (size_t{body_size_} + 7) / 8 * 4;
  }

  // For a text of the shape's length. False if it does not fit.
  bool pack(std::string_view text, char* record) const;
  // Whether the record would unpack to the text.
  bool spells(const char* record, std::string_view text) const;

  [[gnu::always_inline]] void unpack(const char* record, char* out) const {
    unpack_each(1, [&](size_t) { return record; }, out);
  }
  // Writes the texts of `count` records back to back.
  template <typename RecordAt>
  [[gnu::always_inline]] void unpack_each(size_t count, RecordAt record_at, char* out) const {
    // In locals, since the compiler must assume that each store changes the shape.
    const hex::Case letters = letters_;
    const size_t size = body_size_;
    if (body_ == Body::kUuid) {
      write_each(count, out,
                 [&](size_t i, char* body) { write_uuid(record_at(i), letters, body); });
    } else if (body_ == Body::kBytes) {
      write_each(count, out, [&](size_t i, char* body) { copy_bytes(body, {record_at(i), size}); });
    } else if (size <= 8) {
      write_each(count, out,
                 [&](size_t i, char* body) { store(body, digits_at(record_at(i), letters)); });
    } else {
      write_each(count, out, [&](size_t i, char* body) {
        const char* const record = record_at(i);
        for (size_t at = 0; at < size; at += 8)
          store(body + at, digits_at(record + (at / 2), letters));
      });
    }
  }

 private:
  enum class Body : uint8_t {
    kBytes,
    kHex,   // digits, decimal ones included, in words of eight
    kUuid,  // 8-4-4-4-12 of them
  };
  static constexpr size_t kUuidLength = 36;

  // The body is what the example has from `begin` to `end`.
  TextShape(std::string_view example, size_t begin, size_t end, Body body, hex::Case letters);

  static uint8_t narrow(size_t size) { return static_cast<uint8_t>(size); }
  static uint64_t digits_at(const char* word, hex::Case letters) {
    return hex::spell(load<uint32_t>(word), letters)[0];
  }

  size_t suffix_size() const { return size_t{length_} - prefix_size_ - body_size_; }
  bool fits_all(Texts texts) const;
  bool has_affixes(std::string_view text) const;
  bool pack_hex(std::string_view text, char* record) const;
  bool pack_uuid(const char* body, char* record) const;

  template <typename WriteBody>
  [[gnu::always_inline]] void write_each(size_t count, char* out, WriteBody write_body) const {
    const char* const affixes = affixes_.data();
    const size_t body = prefix_size_;
    const size_t suffix = body + body_size_;
    const size_t length = length_;
    for (size_t i = 0; i < count; ++i, out += length) {
      std::memcpy(out, affixes, kSlack);
      for (size_t at = kSlack; at < body; at += kSlack) std::memcpy(out + at, affixes + at, kSlack);
      write_body(i, out + body);
      for (size_t at = 0; suffix + at < length; at += kSlack)
        std::memcpy(out + suffix + at, affixes + body + at, kSlack);
    }
  }

  [[gnu::always_inline]] static void write_uuid(const char* record, hex::Case letters, char* out) {
    const hex::Words front = hex::spell(load<uint64_t>(record), letters);
    const hex::Words back = hex::spell(load<uint64_t>(record + 8), letters);
    // Each half is stored whole, and then the groups that a dash displaces.
    store(out, front);
    store(out + 9, front[1]);
    store(out + 14, static_cast<uint32_t>(front[1] >> 32));
    store(out + 20, back);
    store(out + 19, static_cast<uint32_t>(back[0]));
    out[8] = out[13] = out[18] = out[23] = '-';
  }

  std::string affixes_;  // the prefix, the suffix, and slack
  uint8_t length_;
  uint8_t prefix_size_ = 0;
  uint8_t body_size_;
  Body body_ = Body::kBytes;
  hex::Case letters_ = hex::Case::kLower;
};

}  // namespace venn
