#include "venn/storage/log/replay.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/resp/request_parser.h"
#include "venn/storage/log/frame.h"

namespace venn {
namespace {

// After a power cut a file may be longer than the data that reached the disk, and end in zeros.
// No frame does: its last byte is a line feed.
uint64_t size_without_trailing_zeros(File& file) {
  std::array<char, 4096> block;
  uint64_t size = file.size();
  while (size > 0) {
    const size_t count = std::min<uint64_t>(size, block.size());
    size -= count;
    const std::string_view bytes(block.data(), file.read(size, std::span(block).first(count)));
    const size_t last = bytes.find_last_not_of('\0');
    if (last != std::string_view::npos) return size + last + 1;
  }
  return 0;
}

// False unless `commands` are whole RESP arrays.
template <typename Run>
bool for_each_command(std::span<char> commands, Run&& run) {
  constexpr RequestLimits kLimits{.max_bulk = Value::kMaxPayload};
  RequestParser parser;
  std::vector<std::string_view> words;
  try {
    while (!commands.empty()) {
      words.clear();
      const size_t size = commands[0] == '*' ? parser.parse(commands, kLimits, words) : 0;
      if (size == 0 || words.empty()) return false;
      run(words);
      commands = commands.subspan(size);
    }
    return true;
  } catch (const ProtocolError&) {
    return false;
  }
}

[[noreturn]] void fail_at_frame(const ByteReader& log, uint64_t start, std::string_view cause) {
  throw DamagedFrame(
      fmt::format(
          "{} is damaged at offset {}: {}. venn-check --fix cuts it there and keeps a copy; "
          "redis-check-aof would erase it",
          log.name(), start, cause),
      start);
}

// False if `command` is a write, and not one of the notes that the log keeps as a PING.
bool read_note(Texts command, SkippedKeys& skipped, Lineage& lineage, const ByteReader& log,
               uint64_t start) {
  const std::string_view note = command.size() == 2 && command[0] == "PING" ? command[1] : "";
  if (note == kSkippedKeysNote) {
    skipped.note();
  } else if (note.starts_with(kLineageSign)) {
    if (!lineage.decode(note.substr(1)))
      fail_at_frame(log, start, "a mark of the lineage is malformed");
  } else if (note.starts_with(kResumeSign)) {
    lineage.resume_point = StreamPosition::decode(note.substr(1));
    if (!lineage.resume_point) fail_at_frame(log, start, "a position is malformed");
  } else {
    return false;
  }
  return true;
}

}  // namespace

void read_log_signature(ByteReader& bytes) {
  if (!bytes.next_is(kLogName)) bytes.fail("this is not Venn's log");
  const std::string_view signature = bytes.take(kLogSignature.size());
  if (signature == kLogSignature) return;
  throw StorageError(fmt::format("{} has the signature {} at offset 0: it is damaged, or too new",
                                 bytes.name(), quote(signature)));
}

uint64_t replay_frames(File& file, ByteReader& bytes, SkippedKeys& skipped, Lineage& lineage,
                       const Replay& replay) {
  const uint64_t end = size_without_trailing_zeros(file);
  while (true) {
    const uint64_t start = bytes.offset();
    if (start + sizeof(FrameHeader) > end) return start;
    const auto header = bytes.take<FrameHeader>();
    if (!header.is_intact()) fail_at_frame(bytes, start, "a frame's header has the wrong checksum");
    if (header.size > end - bytes.offset()) return start;
    std::string commands(bytes.take(header.size));
    if (!header.matches(commands)) fail_at_frame(bytes, start, "a frame has the wrong checksum");
    const auto run = [&](Texts command) {
      if (read_note(command, skipped, lineage, bytes, start)) return;
      lineage.resume_point.reset();
      replay_command(replay, command, bytes, start);
    };
    if (!for_each_command(commands, run))
      fail_at_frame(bytes, start, "a frame does not hold commands");
  }
}

void replay_command(const Replay& replay, Texts command, const ByteReader& source,
                    uint64_t offset) {
  try {
    replay(command);
  } catch (const std::runtime_error& error) {
    throw StorageError(
        fmt::format("Cannot replay {} at offset {}: {}", source.name(), offset, error.what()));
  }
}

}  // namespace venn
