// venn-check: checks a snapshot or a log, and can cut a damaged log at its last sound frame. It
// also copies a snapshot without its members' deadlines.

#include "venn/storage/check.h"

#include <chrono>
#include <cstdio>
#include <random>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "venn/platform/posix_file_system.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/plain_export.h"
#include "venn/storage/staged_file.h"

namespace {

using namespace venn;

enum Status : uint8_t { kSound, kDamaged, kCannotCheck };

Status check(const std::string& path, bool may_fix) {
  PosixFileSystem files;
  // The lock keeps a running server's log from being cut.
  const auto file = may_fix ? files.open_locked(path) : files.open(path);
  if (!file) throw StorageError(quote(path) + " does not exist");
  const Hasher hasher = Hasher::from(std::random_device());
  const SetLimits limits;
  Dictionary dictionary(hasher);
  const Finding finding = check_file(*file, quote(path), {hasher, limits, dictionary});
  fmt::print("{}\n", finding.description);
  if (!finding.sound_size) return finding.is_sound ? kSound : kDamaged;
  if (!may_fix) return kDamaged;
  const std::string kept = cut_log(files, *file, path, *finding.sound_size);
  fmt::print("Cut it to {} bytes. The original is kept as {}\n", *finding.sound_size, quote(kept));
  return kSound;
}

// An export happens at one instant, and has no limit on memory.
struct StillWorld final : Clock, MemoryMeter {
  int64_t unix_microseconds() override { return now / std::chrono::microseconds(1); }
  int64_t steady_nanoseconds() override { return 0; }
  size_t allocated() override { return 0; }
  size_t resident() override { return 0; }
  MemoryCeiling ceiling() const override { return {}; }
  std::string_view allocator() const override { return {}; }

  std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
};

Status export_plain(const std::string& path, const std::string& target, size_t databases) {
  PosixFileSystem files;
  const auto file = files.open(path);
  if (!file) throw StorageError(quote(path) + " does not exist");
  if (files.exists(target)) throw StorageError(quote(target) + " exists already");
  StillWorld world;
  Random random(std::random_device{}());
  const Hasher hasher = Hasher::from(random);
  const SetLimits limits;
  Dictionary dictionary(hasher);
  Keyspace scratch({world, world, random, hasher, dictionary}, limits, databases);
  StagedFile staged(files, target, path);
  const uint64_t lost = export_without_deadlines(*file, quote(path), scratch, staged.file());
  staged.commit(IfExists::kFail);
  fmt::print("Wrote {}, in which {} members no longer expire\n", quote(target), lost);
  return kSound;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Checks a snapshot, or Venn's append-only log.", "venn-check");
  app.footer("Exits with 0 if the file is sound or mended, 1 if not, and 2 if it cannot tell.");
  std::string path;
  bool may_fix = false;
  app.add_option("file", path, "The snapshot or the log.")->required();
  CLI::Option* fix = app.add_flag(
      "--fix", may_fix, "Keep a copy of a damaged log, and cut it at its last sound frame.");
  std::string target;
  size_t databases = 16;
  CLI::Option* exports =
      app.add_option("--without-deadlines", target,
                     "Copy the snapshot to this new file, which Redis and Valkey load. Members "
                     "that are due are left out, and the others never expire.")
          ->excludes(fix);
  app.add_option("--databases", databases, "How many the snapshot to be copied may use.")
      ->check(CLI::Range(1, 1 << 20))
      ->needs(exports);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSound : kCannotCheck;
  }
  return *exports ? export_plain(path, target, databases) : check(path, may_fix);
} catch (const std::exception& error) {
  std::fprintf(stderr, "venn-check: %s\n", error.what());
  return kCannotCheck;
}
