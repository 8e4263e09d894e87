#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "venn/storage/lineage.h"

namespace venn {

// A log is this signature, a snapshot and then frames. See docs/formats.md.
inline constexpr std::string_view kLogName = "VENNLOG";
inline constexpr std::string_view kLogSignature = "VENNLOG0001\n";

// A note is the argument of a PING, which is harmless to a reader that does not know it.
inline constexpr std::string_view kSkippedKeysNote = "venn-skipped-keys";

// A note of this and a mark gives the lineage's newest mark, as of the commands before it.
inline constexpr char kLineageSign = '@';
// A note of this and a position says that the server stopped there, unless a write follows.
inline constexpr char kResumeSign = '=';

struct LogExtent {
  uint64_t base_size;   // where the frames start
  uint64_t whole_size;  // where the last whole one ends; what follows is a torn tail
};

struct FrameHeader {
  static FrameHeader of(std::string_view commands);
  // The header has a checksum of its own, or a damaged size would pass for a torn tail.
  bool is_intact() const;
  bool matches(std::string_view commands) const;

  uint64_t size;
  uint32_t commands_checksum;
  uint32_t header_checksum;
};
static_assert(sizeof(FrameHeader) == 16);

// Gathers the effects between two writes into one frame.
class FrameBuilder {
 public:
  bool empty() const { return bytes_.size() == sizeof(FrameHeader); }
  size_t size() const { return bytes_.size() - sizeof(FrameHeader); }

  void add(size_t database, std::string_view effects) {
    if (database != database_) [[unlikely]]
      select(database);
    bytes_ += effects;
  }

  void add_mark(const Lineage& lineage);
  // The finished frame, which lasts until `clear`.
  std::string_view seal();
  void clear();
  // For when the next frame will be the first of a file.
  void forget_database() { database_.reset(); }

 private:
  void select(size_t database);

  std::string bytes_ = std::string(sizeof(FrameHeader), '\0');
  std::optional<size_t> database_;
};

}  // namespace venn
