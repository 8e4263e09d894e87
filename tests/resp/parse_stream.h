#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "venn/resp/input_buffer.h"
#include "venn/resp/request_parser.h"

namespace venn::test {

using ParsedRequest = std::vector<std::string>;

struct ParsedStream {
  std::vector<ParsedRequest> requests;
  std::string error;

  bool operator==(const ParsedStream&) const = default;
};

// Reads a stream as a connection would, if it arrived `piece` bytes at a time.
inline ParsedStream parse_stream(std::string_view stream, size_t piece,
                                 const RequestLimits& limits = {}) {
  ParsedStream parsed;
  InputBuffer input;
  RequestParser parser;
  std::vector<std::string_view> arguments;
  try {
    for (; !stream.empty(); stream.remove_prefix(std::min(piece, stream.size()))) {
      input.append(stream.substr(0, piece));
      while (const size_t length = parser.parse(input.unread(), limits, arguments)) {
        parsed.requests.emplace_back(arguments.begin(), arguments.end());
        arguments.clear();
        input.consume(length);
      }
    }
  } catch (const ProtocolError& error) {
    parsed.error = error.what();
  }
  return parsed;
}

}  // namespace venn::test
