#include "venn/storage/byte_reader.h"

#include <algorithm>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/storage/crc64.h"

namespace venn {

ByteReader::ByteReader(File& file, std::string name)
    : file_(&file), name_(std::move(name)), size_(file.size()), unread_(buffer_) {}

ByteReader::ByteReader(std::string_view bytes, std::string name)
    : name_(std::move(name)), size_(bytes.size()), fetched_(size_), unread_(bytes) {}

bool ByteReader::next_is(std::string_view bytes) {
  if (bytes.size() > remaining()) return false;
  if (bytes.size() > unread_.size()) fetch(bytes.size());
  return unread_.starts_with(bytes);
}

void ByteReader::fetch(uint64_t count) {
  constexpr uint64_t kChunk = uint64_t{256} << 10;
  if (count > remaining()) {
    throw Truncated(
        fmt::format("{} is damaged at offset {}: it ends inside a record", name_, offset()));
  }
  if (on_progress) on_progress();
  update_checksum();
  const size_t kept = unread_.size();
  const size_t wanted = std::min(std::max(count, kChunk), remaining());
  std::memmove(buffer_.data(), unread_.data(), kept);
  buffer_.resize(wanted);
  // The room that one long record took would otherwise be lost to the data that follows.
  if (buffer_.capacity() > 4 * std::max(wanted, kChunk)) buffer_.shrink_to_fit();
  try {
    if (kept + file_->read(fetched_, std::span(buffer_).subspan(kept)) < wanted)
      throw StorageError("it shrank while being read");
  } catch (const StorageError& error) {
    throw StorageError(
        fmt::format("Cannot read {} at offset {}: {}", name_, fetched_, error.what()));
  }
  fetched_ += wanted - kept;
  unread_ = buffer_;
  if (unsummed_ != nullptr) unsummed_ = unread_.data();
}

void ByteReader::start_checksum() {
  checksum_ = 0;
  unsummed_ = unread_.data();
}

uint64_t ByteReader::finish_checksum() {
  update_checksum();
  unsummed_ = nullptr;
  return checksum_;
}

void ByteReader::update_checksum() {
  if (unsummed_ != nullptr) checksum_ = crc64({unsummed_, unread_.data()}, checksum_);
}

void ByteReader::fail_at(uint64_t offset, std::string_view cause) const {
  throw StorageError(fmt::format("{} is damaged at offset {}: {}", name_, offset, cause));
}

}  // namespace venn
