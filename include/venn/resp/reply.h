#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "venn/resp/output_buffer.h"
#include "venn/resp/wire.h"

namespace venn {

class ReplyTooLarge : public std::runtime_error {
 public:
  ReplyTooLarge() : std::runtime_error("ERR reply is larger than client-reply-limit allows") {}
};

// Writes replies in RESP2 or RESP3. Types that RESP2 lacks become the nearest that it has.
class Reply {
 public:
  explicit Reply(OutputBuffer& out) : out_(out) {}

  int protocol() const { return protocol_; }
  void set_protocol(int protocol) { protocol_ = protocol; }
  // A bulk string that would take the unsent output past this size throws ReplyTooLarge. It is
  // checked only when a chunk fills, so the output may pass it by one chunk.
  void set_limit(size_t limit) { limit_ = limit; }
  size_t limit() const { return limit_; }
  size_t room() const { return limit_ - std::min(limit_, out_.size()); }
  static size_t bulk_size(size_t length) { return length + std::to_string(length).size() + 5; }
  // Throws that at once if so many bulk strings could not fit, however short.
  void check_room_for(size_t bulks) const {
    if (bulks > OutputBuffer::kChunkSize && bulks > room() / bulk_size(0)) throw ReplyTooLarge();
  }

  void ok() { out_.append("+OK\r\n"); }
  // Line breaks become spaces, so that a client's text cannot end the reply early.
  void status(std::string_view text) { line('+', text); }
  void error(std::string_view text) { line('-', text); }
  void null() { out_.append(protocol_ == 3 ? "_\r\n" : "$-1\r\n"); }
  void null_array() { out_.append(protocol_ == 3 ? "_\r\n" : "*-1\r\n"); }

  template <typename Integer>
  void integer(Integer number) {
    header(':', static_cast<int64_t>(number));
  }

  void bulk(std::string_view text) {
    if (out_.has_room(text.size() + kMaxFraming)) [[likely]] {
      out_.commit(write_bulk(out_.reserve(0), text));
    } else {
      long_bulk(text);
    }
  }
  void bulk_or_null(std::optional<std::string_view> text) { text ? bulk(*text) : null(); }
  // Text meant to be shown as it is, such as INFO's.
  void verbatim(std::string_view text, std::string_view format = "txt");
  void real(double number);
  // These two take a number's digits.
  void real(std::string_view text) { protocol_ == 3 ? line(',', text) : bulk(text); }
  void big_number(std::string_view text) { protocol_ == 3 ? line('(', text) : bulk(text); }
  void boolean(bool value) { protocol_ == 3 ? line('#', value ? "t" : "f") : integer(value); }

  void array(size_t count) { header('*', count); }
  void set(size_t count) { header(set_type(), count); }
  void push(size_t count) { header(protocol_ == 3 ? '>' : '*', count); }
  void map(size_t pairs) { protocol_ == 3 ? header('%', pairs) : array(2 * pairs); }

  void bulks(std::span<const std::string_view> texts) {
    array(texts.size());
    for (const std::string_view text : texts) bulk(text);
  }
  // A name and its value, as in a map.
  void field(std::string_view name, std::string_view text) {
    bulk(name);
    bulk(text);
  }
  void field(std::string_view name, int64_t number) {
    bulk(name);
    integer(number);
  }

  // For elements written before their number is known: note the position, then add the header.
  uint64_t position() const { return out_.position(); }
  void array_at(uint64_t position, size_t count) { header_at(position, '*', count); }
  void set_at(uint64_t position, size_t count) { header_at(position, set_type(), count); }
  // Likewise for a bulk string that is written in parts.
  void bulk_part(std::string_view bytes);
  void bulk_at(uint64_t position);
  void insert_at(uint64_t position, std::string_view bytes) {
    out_.splice(position, position, bytes);
  }
  // For joining replies: the first takes back an integer, and the second an array's header.
  int64_t take_integer_at(uint64_t position);
  void drop_header_at(uint64_t position, size_t count);
  void discard_from(uint64_t position) { out_.splice(position, out_.position(), ""); }

 private:
  template <typename Integer>
  void header(char type, Integer number) {
    out_.commit(write_header(out_.reserve(kMaxFraming), type, number));
  }

  char set_type() const { return protocol_ == 3 ? '~' : '*'; }
  void header_at(uint64_t position, char type, size_t count);
  void line(char type, std::string_view text);
  void long_bulk(std::string_view text);

  OutputBuffer& out_;
  size_t limit_ = SIZE_MAX;
  int protocol_ = 2;
};

}  // namespace venn
