#include "venn/resp/messages.h"

namespace venn {

std::string encode_reply(int protocol, const std::function<void(Reply&)>& write) {
  OutputBuffer buffer;
  Reply reply(buffer);
  reply.set_protocol(protocol);
  write(reply);
  std::string bytes;
  for (std::string_view piece; !buffer.peek(buffer.position(), {&piece, 1}).empty();
       buffer.consume(piece.size()))
    bytes += piece;
  return bytes;
}

std::string encode_status(std::string_view text) {
  return encode_reply(2, [&](Reply& reply) { reply.status(text); });
}

RequestFrame::RequestFrame(Texts before, size_t size, Texts after)
    : head(encode_reply(2,
                        [&](Reply& reply) {
                          reply.array(before.size() + 1 + after.size());
                          for (const std::string_view word : before) reply.bulk(word);
                        }) +
           encode_snapshot_header(size, "")),
      tail("\r\n" + encode_reply(2, [&](Reply& reply) {
             for (const std::string_view word : after) reply.bulk(word);
           })) {}

std::string encode_snapshot_header(uint64_t size, std::string_view eof_mark) {
  return (eof_mark.empty() ? '$' + std::to_string(size) : "$EOF:" + std::string(eof_mark)) + "\r\n";
}

}  // namespace venn
