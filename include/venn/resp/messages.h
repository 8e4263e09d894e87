#pragma once

#include <functional>
#include <string>

#include "venn/core/text.h"
#include "venn/resp/reply.h"

// Bytes for a connection that are no reply to its present request.
namespace venn {

// What `write` would put into a reply in that protocol.
std::string encode_reply(int protocol, const std::function<void(Reply&)>& write);
std::string encode_status(std::string_view text);
// Turns an encoded array into a push, or back, so that one encoding serves every listener.
inline void mark_as_push(std::string& array, int protocol) { array[0] = protocol == 3 ? '>' : '*'; }

// What goes around a long argument, that is sent in pieces between some words and others.
struct RequestFrame {
  RequestFrame(Texts before, size_t size, Texts after);

  std::string head;
  std::string tail;
};

// What precedes a snapshot on a replica's link: its size or, if there is one, the mark at its end.
std::string encode_snapshot_header(uint64_t size, std::string_view eof_mark);

}  // namespace venn
