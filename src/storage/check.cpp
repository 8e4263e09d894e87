#include "venn/storage/check.h"

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/storage/log/replay.h"
#include "venn/storage/rdb/reader.h"
#include "venn/storage/staged_file.h"

namespace venn {
namespace {

std::string describe_contents(const rdb::ReadSummary& summary) {
  std::string text = fmt::format("{} key{}", summary.keys, summary.keys == 1 ? "" : "s");
  for (const auto& [type, count] : summary.skipped)
    text += fmt::format(", {} of type {}, which Venn lacks", count, type);
  return text;
}

Finding check_log(File& file, ByteReader& bytes, const SetContext& sets) {
  read_log_signature(bytes);
  const std::string base = describe_contents(rdb::check_snapshot(bytes, sets));
  uint64_t commands = 0;
  const auto contents = [&] { return fmt::format("{}, and then {} commands", base, commands); };
  const auto unsound = [&](std::string_view cause, uint64_t offset) {
    return Finding{false,
                   fmt::format("{}\nBefore that it holds {}. The last {} of its {} bytes are lost "
                               "if it is cut there.",
                               cause, contents(), bytes.size() - offset, bytes.size()),
                   offset};
  };
  try {
    SkippedKeys skipped;
    Lineage lineage;
    const uint64_t end = replay_frames(file, bytes, skipped, lineage, [&](Texts) { ++commands; });
    if (end == bytes.size())
      return {true, fmt::format("{} is a sound log of {}", bytes.name(), contents())};
    return unsound(fmt::format("{} has a torn tail from offset {}", bytes.name(), end), end);
  } catch (const DamagedFrame& damage) {
    return unsound(damage.what(), damage.offset);
  }
}

Finding check_contents(File& file, ByteReader& bytes, const SetContext& sets) {
  const std::string& name = bytes.name();
  if (bytes.size() == 0) return {false, name + " is empty: restore it from a backup"};
  if (bytes.next_is(kLogName)) return check_log(file, bytes, sets);
  const std::string redis_log = name + " is Redis's log, which redis-check-aof checks";
  if (bytes.next_is("*") || bytes.next_is("#")) return {false, redis_log};
  const std::string contents = describe_contents(rdb::check_snapshot(bytes, sets));
  if (bytes.next_is("*") || bytes.next_is("#")) return {false, redis_log};
  return {true, fmt::format("{} is a sound snapshot of {}", name, contents)};
}

}  // namespace

Finding check_file(File& file, const std::string& name, const SetContext& sets) {
  ByteReader bytes(file, name);
  try {
    return check_contents(file, bytes, sets);
  } catch (const StorageError& error) {
    return {false, fmt::format("{}\nCutting cannot mend that: restore a backup.", error.what())};
  }
}

std::string cut_log(FileSystem& files, File& log, const std::string& path, uint64_t size) {
  std::string kept = unused_path(files, path + ".damaged");
  copy_file(files, log, path, kept);
  log.truncate(size);
  log.sync();
  return kept;
}

}  // namespace venn
