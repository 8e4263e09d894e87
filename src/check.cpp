// venn-check: checks a snapshot or a log, and can cut a damaged log at its last sound frame. It
// also converts a snapshot to RDB.

#include "venn/storage/check.h"

#include <chrono>
#include <cstdio>
#include <map>
#include <random>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "venn/platform/posix_file_system.h"
#include "venn/platform/storage_error.h"
#include "venn/storage/conversion.h"
#include "venn/storage/staged_file.h"

namespace {

using namespace venn;

enum Status : uint8_t { kSound, kDamaged, kCannotCheck };

struct Workspace {
  SetContext sets() { return {hasher, limits, dictionary}; }

  Hasher hasher = Hasher::from(std::random_device());
  SetLimits limits;
  Dictionary dictionary{hasher};
};

Status check(const std::string& path, bool may_fix) {
  PosixFileSystem files;
  // The lock keeps a running server's log from being cut.
  const auto file = may_fix ? files.open_locked(path) : files.open(path);
  if (!file) throw StorageError(quote(path) + " does not exist");
  const Finding finding = check_file(*file, quote(path), Workspace().sets());
  fmt::print("{}\n", finding.description);
  if (!finding.sound_size) return finding.is_sound ? kSound : kDamaged;
  if (!may_fix) return kDamaged;
  const std::string kept = cut_log(files, *file, path, *finding.sound_size);
  fmt::print("Cut it to {} bytes. The original is kept as {}\n", *finding.sound_size, quote(kept));
  return kSound;
}

Status convert(const std::string& path, const std::string& target, const Conversion& conversion) {
  PosixFileSystem files;
  const auto file = files.open(path);
  if (!file) throw StorageError(quote(path) + " does not exist");
  if (files.exists(target)) throw StorageError(quote(target) + " exists already");
  StagedFile staged(files, target, path);
  const uint64_t lost =
      convert_to_rdb(*file, quote(path), Workspace().sets(), conversion, staged.file());
  staged.commit(IfExists::kFail);
  fmt::print("Wrote {}{}\n", quote(target),
             conversion.drops_deadlines
                 ? fmt::format(", in which {} members no longer expire", lost)
                 : "");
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
  Conversion conversion{
      .now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1),
      .databases = 16};
  CLI::Option* whole =
      app.add_option("--to-rdb", target, "Copy the snapshot to this new RDB file: see --for.")
          ->excludes(fix);
  CLI::Option* stripped =
      app.add_option("--without-deadlines", target,
                     "The same, for members with deadlines that the copy cannot hold: those that "
                     "are due are left out, and the others never expire.")
          ->excludes(fix)
          ->excludes(whole);
  const std::map<std::string, std::optional<rdb::Dialect>> readers = {
      {"redis", rdb::Dialect::kRedis}, {"valkey", rdb::Dialect::kValkey}, {"any", std::nullopt}};
  std::string reader = "redis";
  app.add_option("--for", reader,
                 "Which server loads the copy, if fields of hashes have deadlines. A copy for any "
                 "server cannot hold them.")
      ->check(CLI::IsMember(readers))
      ->capture_default_str();
  app.add_option("--databases", conversion.databases,
                 "How many the server that loads the copy has.")
      ->check(CLI::Range(1, 1 << 20))
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSound : kCannotCheck;
  }
  conversion.dialect = readers.at(reader);
  conversion.drops_deadlines = !stripped->empty();
  return *whole || *stripped ? convert(path, target, conversion) : check(path, may_fix);
} catch (const std::exception& error) {
  std::fprintf(stderr, "venn-check: %s\n", error.what());
  return kCannotCheck;
}
