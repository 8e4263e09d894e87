#include "venn/storage/foreign/write_options.h"

#include <algorithm>
#include <initializer_list>

#include "venn/core/bytes.h"
#include "venn/storage/foreign/rdb_types.h"

namespace venn {
namespace {

bool is_any_word(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return is_word(text, word); });
}

std::optional<int64_t> to_deadline(std::string_view number, int64_t unit, int64_t start) {
  const auto count = parse_integer(number);
  int64_t deadline = 0;
  if (!count || __builtin_mul_overflow(*count, unit, &deadline) ||
      __builtin_add_overflow(deadline, start, &deadline)) {
    return {};
  }
  return deadline;
}

}  // namespace

SetOptionWords::SetOptionWords(Texts options) {
  for (size_t at = 0; at < options.size(); ++at) {
    const std::string_view word = options[at];
    const bool has_next = at + 1 < options.size();
    if (has_next && is_any_word(word, {"pxat", "exat", "px", "ex"})) {
      expiry = options.subspan(at++, 2);
    } else if (has_next && is_any_word(word, {"ifeq", "ifne", "ifdeq", "ifdne"})) {
      comparison = options[at++];
    } else if (is_word(word, "xx")) {
      needs_key = true;
    } else if (is_word(word, "keepttl")) {
      keeps_deadline = true;
    } else if (!is_any_word(word, {"nx", "get"})) {
      is_understood = false;
    }
  }
}

std::optional<std::string_view> stored_key(Texts request) {
  std::optional<std::string_view> key;
  for (size_t at = 2; at + 1 < request.size(); ++at) {
    if (is_word(request[at], "store")) {
      key = request[++at];
    } else if (is_any_word(request[at], {"by", "get"})) {
      ++at;  // a pattern, which may read like an option
    }
  }
  return key;
}

std::optional<int64_t> copy_database(Texts request) {
  std::optional<int64_t> database;
  for (size_t at = 3; at + 1 < request.size(); ++at) {
    if (is_word(request[at], "db")) database = parse_integer(request[at + 1]);
  }
  return database;
}

std::optional<int64_t> expire_deadline(Texts request, int64_t now) {
  const bool is_in_milliseconds = is_any_word(request[0], {"pexpire", "pexpireat"});
  const bool is_absolute = is_any_word(request[0], {"expireat", "pexpireat"});
  return to_deadline(request[2], is_in_milliseconds ? 1 : 1000, is_absolute ? 0 : now);
}

std::optional<int64_t> restore_deadline(Texts request, int64_t now) {
  if (request[2] == "0") return {};
  const bool is_absolute = std::ranges::any_of(
      request.subspan(4), [](std::string_view word) { return is_word(word, "absttl"); });
  return to_deadline(request[2], 1, is_absolute ? 0 : now);
}

uint16_t payload_version(std::string_view payload) {
  constexpr size_t kFooterSize = sizeof(uint16_t) + sizeof(uint64_t);
  return payload.size() <= kFooterSize ? 0 : load<uint16_t>(end_of(payload) - kFooterSize);
}

bool has_foreign_type(std::string_view payload) {
  const uint16_t version = payload_version(payload);
  return version != 0 &&
         rdb::foreign_form(load<uint8_t>(payload.data()), rdb::dialect_of(version)) != nullptr;
}

}  // namespace venn
