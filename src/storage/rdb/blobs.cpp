#include "venn/storage/rdb/blobs.h"

#include <algorithm>
#include <array>
#include <optional>

#include "venn/core/bytes.h"
#include "venn/core/text.h"

namespace venn::rdb {
namespace {

int64_t sign_extended(uint64_t value, size_t bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

// Up to eight little-endian bytes.
uint64_t unsigned_from(std::string_view bytes) {
  uint64_t value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof(value));
  return value;
}

int64_t signed_from(std::string_view bytes) {
  return sign_extended(unsigned_from(bytes), 8 * bytes.size());
}

struct ListpackEntry {
  size_t header;
  size_t text_size;
  std::optional<int64_t> number;
};

// The entry at the start of `bytes`, which may claim to be longer than they are.
std::optional<ListpackEntry> describe_entry(std::string_view bytes) {
  constexpr std::array<size_t, 4> kIntegerWidths = {2, 3, 4, 8};
  const uint64_t first = unsigned_from(bytes.substr(0, 1));
  if (first < 0x80) return ListpackEntry{1, 0, first};
  if (first < 0xC0) return ListpackEntry{1, first & 0x3F, {}};
  if (bytes.size() < 2 || first > 0xF4) return {};
  const uint64_t first_two = (first << 8) | unsigned_from(bytes.substr(1, 1));
  if (first < 0xE0) return ListpackEntry{2, 0, sign_extended(first_two, 13)};
  if (first < 0xF0) return ListpackEntry{2, first_two & 0xFFF, {}};
  if (first == 0xF0) return ListpackEntry{5, unsigned_from(bytes.substr(1, 4)), {}};
  const size_t width = kIntegerWidths[first - 0xF1];
  return ListpackEntry{1 + width, 0, signed_from(bytes.substr(1, width))};
}

// An entry ends with its own size, seven bits to a byte, for walking backwards. Some versions
// spend a leading zero on sizes such as 16,383. Returns the bytes used, or 0 if they disagree.
size_t match_back_length(std::string_view bytes, size_t size) {
  uint64_t stated = 0;
  for (size_t i = 0; i < std::min<size_t>(bytes.size(), 5); ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    if ((byte >= 0x80) != (i > 0)) break;
    stated = (stated << 7) | (byte & 0x7FU);
    if (stated == size) return i + 1;
  }
  return 0;
}

// In a ziplist and a zipmap, the byte 254 announces a length of 32 bits. Takes one off the front.
std::optional<size_t> take_zip_length(std::string_view& bytes) {
  if (bytes.empty() || bytes[0] == '\xFF') return {};
  const size_t size = bytes[0] == '\xFE' ? 5 : 1;
  if (bytes.size() < size) return {};
  const size_t length = unsigned_from(size == 1 ? bytes.substr(0, 1) : bytes.substr(1, 4));
  bytes.remove_prefix(size);
  return length;
}

// As `describe_entry`, for what follows the length of a ziplist's previous entry.
std::optional<ListpackEntry> describe_ziplist_entry(std::string_view bytes) {
  const uint64_t first = unsigned_from(bytes.substr(0, 1));
  if (bytes.empty() || first == 0xFF) return {};
  const uint64_t next = __builtin_bswap32(static_cast<uint32_t>(unsigned_from(bytes.substr(1, 4))));
  if (first < 0x40) return ListpackEntry{1, first, {}};
  if (first < 0x80) return ListpackEntry{2, ((first & 0x3F) << 8) | (next >> 24), {}};
  if (first < 0xC0) return ListpackEntry{5, next, {}};
  if (first > 0xF0 && first < 0xFE) return ListpackEntry{1, 0, first - 0xF1};
  constexpr std::array<size_t, 4> kIntegerWidths = {2, 4, 8, 3};
  if ((first != 0xFE && first % 16 != 0) || bytes.size() < 2) return {};
  const size_t width = first == 0xFE ? 1 : kIntegerWidths[(first - 0xC0) / 16];
  return ListpackEntry{1 + width, 0, signed_from(bytes.substr(1, width))};
}

}  // namespace

bool visit_intset_blob(std::string_view blob, const MemberVisitor& visit) {
  if (blob.size() < 8) return false;
  const size_t width = load<uint32_t>(blob.data());
  const size_t count = load<uint32_t>(&blob[4]);
  blob.remove_prefix(8);
  if ((width != 2 && width != 4 && width != 8) || blob.size() != width * count) return false;
  int64_t previous = 0;
  for (size_t i = 0; i < count; ++i) {
    const int64_t number = signed_from(blob.substr(i * width, width));
    if (i > 0 && number <= previous) return false;
    visit(Decimal(number).text());
    previous = number;
  }
  return true;
}

bool visit_listpack_blob(std::string_view blob, const MemberVisitor& visit) {
  constexpr size_t kHeader = 6;
  constexpr size_t kUncounted = UINT16_MAX;
  if (blob.size() <= kHeader || load<uint32_t>(blob.data()) != blob.size() || blob.back() != '\xFF')
    return false;
  const size_t stated_count = load<uint16_t>(&blob[4]);
  size_t count = 0;
  for (auto rest = blob.substr(kHeader, blob.size() - kHeader - 1); !rest.empty(); ++count) {
    const auto entry = describe_entry(rest);
    if (!entry) return false;
    const size_t size = entry->header + entry->text_size;
    const size_t trailer = size < rest.size() ? match_back_length(rest.substr(size), size) : 0;
    if (trailer == 0) return false;
    visit(entry->number ? Decimal(*entry->number).text()
                        : rest.substr(entry->header, entry->text_size));
    rest.remove_prefix(size + trailer);
  }
  return stated_count == count || stated_count == kUncounted;
}

bool visit_ziplist_blob(std::string_view blob, const MemberVisitor& visit) {
  constexpr size_t kHeader = 10;
  if (blob.size() <= kHeader || load<uint32_t>(blob.data()) != blob.size() || blob.back() != '\xFF')
    return false;
  const size_t stated_count = load<uint16_t>(&blob[8]);
  size_t count = 0;
  size_t previous_size = 0;
  for (auto rest = blob.substr(kHeader, blob.size() - kHeader - 1); !rest.empty(); ++count) {
    const size_t before = rest.size();
    if (take_zip_length(rest) != previous_size) return false;
    const auto entry = describe_ziplist_entry(rest);
    if (!entry || entry->header + entry->text_size > rest.size()) return false;
    visit(entry->number ? Decimal(*entry->number).text()
                        : rest.substr(entry->header, entry->text_size));
    rest.remove_prefix(entry->header + entry->text_size);
    previous_size = before - rest.size();
  }
  return stated_count == count || stated_count == UINT16_MAX;
}

// After a byte of count come fields and values. A value's length is followed by a byte that counts
// the unused ones after it.
bool visit_zipmap_blob(std::string_view blob, const MemberVisitor& visit) {
  if (blob.size() < 2 || blob.back() != '\xFF') return false;
  bool is_value = false;
  for (auto rest = blob.substr(1, blob.size() - 2); !rest.empty(); is_value = !is_value) {
    const std::optional<size_t> length = take_zip_length(rest);
    const size_t header = is_value ? 1 : 0;
    const size_t unused = unsigned_from(rest.substr(0, header));
    if (!length || header + *length + unused > rest.size()) return false;
    visit(rest.substr(header, *length));
    rest.remove_prefix(header + *length + unused);
  }
  return true;
}

}  // namespace venn::rdb
