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

// Parses requests, as arrays of bulk strings or as inline commands. It keeps the arguments of an
// incomplete request as they arrive, so no step takes longer than reading what is new.
class RequestParser {
 public:
  static constexpr size_t kMaxLine = size_t{64} * 1024;
  static constexpr int64_t kMaxArgumentsBeforeAuth = 10;
  static constexpr int64_t kMaxBulkBeforeAuth = int64_t{16} * 1024;

  // Appends the arguments of the request at the start of `input`, as views into it, and returns
  // the request's length. A blank request has no arguments. Returns 0 if more input is needed:
  // call again with the same bytes, wherever they now lie, and more. Throws ProtocolError.
  size_t parse(std::span<char> input, const RequestLimits& limits,
               std::vector<std::string_view>& arguments);

  // After `parse` has returned 0: how much room its request should get.
  size_t expected_size(std::string_view input) const;
  // The most that it will allocate for so many more bytes.
  size_t coming_growth(size_t bytes) const;
  size_t memory_usage() const { return arrived_.capacity() * sizeof(std::string_view); }

 private:
  size_t parse_inline(std::span<char> input, std::vector<std::string_view>& arguments);
  size_t parse_array(std::string_view input, const RequestLimits& limits,
                     std::vector<std::string_view>& arguments);
  size_t resume_array(std::string_view input, const RequestLimits& limits,
                      std::vector<std::string_view>& arguments);

  // Of the incomplete request.
  size_t checked_ = 0;                     // the bytes that need no second look
  std::vector<std::string_view> arrived_;  // its arguments in those bytes
  uintptr_t start_ = 0;                    // where it lay when they were found
  int64_t missing_ = 0;                    // its other arguments
};

// Appends a command in the form that the parser reads.
void encode_request(std::string& out, Texts arguments);
inline void encode_request(std::string& out, std::initializer_list<std::string_view> arguments) {
  encode_request(out, Texts(arguments.begin(), arguments.size()));
}

}  // namespace venn
