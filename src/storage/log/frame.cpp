#include "venn/storage/log/frame.h"

#include <cstddef>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "venn/core/bytes.h"
#include "venn/resp/request_parser.h"

namespace venn {
namespace {

uint32_t frame_checksum(const void* bytes, size_t size) {
  return static_cast<uint32_t>(XXH3_64bits(bytes, size));
}

uint32_t checksum_of_header(const FrameHeader& header) {
  return frame_checksum(&header, offsetof(FrameHeader, header_checksum));
}

}  // namespace

FrameHeader FrameHeader::of(std::string_view commands) {
  FrameHeader header{commands.size(), frame_checksum(commands.data(), commands.size()), 0};
  header.header_checksum = checksum_of_header(header);
  return header;
}

bool FrameHeader::is_intact() const { return header_checksum == checksum_of_header(*this); }

bool FrameHeader::matches(std::string_view commands) const {
  return commands_checksum == frame_checksum(commands.data(), commands.size());
}

void FrameBuilder::add_mark(const Lineage& lineage) {
  encode_request(bytes_, {"PING", kLineageSign + lineage.encode_newest()});
}

std::string_view FrameBuilder::seal() {
  store(bytes_.data(), FrameHeader::of(std::string_view(bytes_).substr(sizeof(FrameHeader))));
  return bytes_;
}

void FrameBuilder::clear() {
  constexpr size_t kKeptBytes = size_t{4} << 20;
  bytes_.resize(sizeof(FrameHeader));
  if (bytes_.capacity() > kKeptBytes) bytes_.shrink_to_fit();
}

void FrameBuilder::select(size_t database) {
  encode_request(bytes_, {"SELECT", std::to_string(database)});
  database_ = database;
}

}  // namespace venn
