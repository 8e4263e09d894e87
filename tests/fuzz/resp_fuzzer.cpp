// The first byte chooses the limits and how the stream is split. The rest is the stream.

#include "fuzz/property.h"
#include "resp/parse_stream.h"
#include "venn/resp/answer.h"

using namespace venn;
using namespace venn::test;

namespace {

void check_as_answer(std::string_view stream) try {
  std::string_view unread = stream;
  if (!take_answer(unread)) return;
  std::string_view cut_short = stream.substr(0, stream.size() - unread.size() - 1);
  require(!take_answer(cut_short), "an answer is taken only when whole");
} catch (const ProtocolError&) {
  return;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const RequestLimits limits{.max_bulk = 1 << 20, .authenticated = data[0] < 192};
  const std::string_view stream = as_text(data + 1, size - 1);

  check_as_answer(stream);
  const ParsedStream whole = parse_stream(stream, size, limits);
  require(parse_stream(stream, 1 + (data[0] % 16U), limits) == whole,
          "splitting a stream changes nothing");

  std::string encoded;
  std::string quoted;
  for (const ParsedRequest& request : whole.requests) {
    encode_request(encoded, std::vector<std::string_view>(request.begin(), request.end()));
    for (const std::string& argument : request) quoted += quote(argument) + ' ';
    quoted += '\n';
  }
  require(parse_stream(encoded, encoded.size()).requests == whole.requests,
          "encoded requests read back");
  require(quoted.size() > RequestParser::kMaxLine ||
              parse_stream(quoted, quoted.size()).requests == whole.requests,
          "quoted requests read back");
  return 0;
}
