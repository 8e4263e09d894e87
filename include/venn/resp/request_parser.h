#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "venn/core/text.h"

namespace venn {

class ProtocolError : public std::runtime_error {
 public:
  explicit ProtocolError(const std::string& cause)
      : std::runtime_error("Protocol error: " + cause) {}
};

struct RequestLimits {
  int64_t max_bulk = int64_t{512} << 20;
  bool authenticated = true;
};

// Parses requests, as arrays of bulk strings or as inline commands. It allocates nothing for an
// incomplete request, and remembers how far it got, so a request that trickles in is read twice
// at most.
class RequestParser {
 public:
  static constexpr size_t kMaxLine = size_t{64} * 1024;
  static constexpr int64_t kMaxArgumentsBeforeAuth = 10;
  static constexpr int64_t kMaxBulkBeforeAuth = int64_t{16} * 1024;

  // Appends the arguments of the request at the start of `input`, as views into it, and returns
  // the request's length. A blank request has no arguments. Returns 0 if more input is needed:
  // call again with the same start and more bytes. Throws ProtocolError.
  size_t parse(std::span<char> input, const RequestLimits& limits,
               std::vector<std::string_view>& arguments);

  // After `parse` has returned 0: how long the request is known to be, at least.
  size_t least_size(std::string_view input) const;

 private:
  size_t parse_inline(std::span<char> input, std::vector<std::string_view>& arguments);
  size_t parse_array(std::string_view input, const RequestLimits& limits,
                     std::vector<std::string_view>& arguments);

  size_t checked_ = 0;   // bytes of the incomplete request that need no second look
  int64_t missing_ = 0;  // its arguments after those bytes
};

// Appends a command in the form that the parser reads.
void encode_request(std::string& out, Texts arguments);
inline void encode_request(std::string& out, std::initializer_list<std::string_view> arguments) {
  encode_request(out, Texts(arguments.begin(), arguments.size()));
}

}  // namespace venn
