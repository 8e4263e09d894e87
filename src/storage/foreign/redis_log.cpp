#include "venn/storage/foreign/redis_log.h"

#include <array>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/resp/words.h"
#include "venn/storage/log/replay.h"

namespace venn {
namespace {

using OwnedCommand = std::vector<std::string>;

// Without its line ending.
std::string take_line(ByteReader& bytes) {
  constexpr size_t kLongestLine = 4096;
  std::string line;
  for (char next = bytes.take<char>(); next != '\n'; next = bytes.take<char>()) {
    if (line.size() == kLongestLine) bytes.fail("a line is too long");
    line += next;
  }
  if (line.ends_with('\r')) line.pop_back();
  return line;
}

// A line such as "$12".
uint64_t take_count(ByteReader& bytes, char marker) {
  const uint64_t start = bytes.offset();
  const auto count = bytes.take<char>() == marker ? parse_integer(take_line(bytes)) : std::nullopt;
  if (!count || *count < 0) bytes.fail_at(start, "a command is malformed");
  return static_cast<uint64_t>(*count);
}

OwnedCommand take_command(ByteReader& bytes) {
  OwnedCommand command;
  for (uint64_t left = take_count(bytes, '*'); left > 0; --left) {
    command.emplace_back(bytes.take(take_count(bytes, '$')));
    if (bytes.take(2) != "\r\n") bytes.fail("an argument is longer than it claims");
  }
  if (command.empty()) bytes.fail("a command is empty");
  return command;
}

// A command, the commands of a transaction, or none for an annotation.
std::vector<OwnedCommand> take_unit(ByteReader& bytes) {
  std::vector<OwnedCommand> unit;
  bool in_transaction = false;
  do {
    if (bytes.next_is("#")) {
      take_line(bytes);
      continue;
    }
    OwnedCommand command = take_command(bytes);
    if (is_word(command[0], "multi") || is_word(command[0], "exec")) {
      in_transaction = is_word(command[0], "multi");
    } else {
      unit.push_back(std::move(command));
    }
  } while (in_transaction);
  return unit;
}

// A manifest's line is pairs of a name and a value.
std::string_view manifest_field(Texts words, std::string_view name) {
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    if (words[i] == name) return words[i + 1];
  }
  return {};
}

}  // namespace

std::vector<std::string> redis_log_files(FileSystem& files, const std::string& folder,
                                         const std::string& log_name) {
  const std::string manifest = path_in(folder, log_name + ".manifest");
  const auto file = files.open(manifest);
  if (!file) {
    throw StorageError(
        fmt::format("{} is missing: set appendfilename as it was set for Redis", quote(manifest)));
  }
  std::vector<std::string> paths;
  for (ByteReader bytes(*file, quote(manifest)); bytes.remaining() > 0;) {
    std::string line = take_line(bytes);
    if (line.empty() || line.starts_with('#')) continue;
    std::vector<std::string_view> words;
    const bool is_split = split_words(line, words);
    const std::string_view name = manifest_field(words, "file");
    const std::string_view type = manifest_field(words, "type");
    if (!is_split || name.empty() || name.find('/') != std::string_view::npos)
      bytes.fail("a line does not name a file in the folder");
    if (type == "h") continue;  // history, which a newer base covers
    if (type != "b" && type != "i") bytes.fail("a file is neither a base nor an increment");
    paths.insert(type == "b" ? paths.begin() : paths.end(), path_in(folder, name));
  }
  if (paths.empty()) throw StorageError(quote(manifest) + " lists no files");
  return paths;
}

uint64_t replay_redis_commands(ByteReader& bytes, const Replay& replay) {
  replay_command(replay, std::to_array<std::string_view>({"SELECT", "0"}), bytes, bytes.offset());
  std::vector<std::string_view> words;
  while (bytes.remaining() > 0) {
    const uint64_t start = bytes.offset();
    try {
      for (const OwnedCommand& command : take_unit(bytes)) {
        words.assign(command.begin(), command.end());
        replay_command(replay, words, bytes, start);
      }
    } catch (const Truncated&) {
      return start;
    }
  }
  return bytes.offset();
}

}  // namespace venn
