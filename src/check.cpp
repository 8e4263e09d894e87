// venn-check: checks a snapshot or a log, and can cut a damaged log at its last sound frame.

#include "venn/storage/check.h"

#include <cstdio>
#include <random>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include "venn/storage/posix_file_system.h"
#include "venn/storage/storage_error.h"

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
  const Finding finding = check_file(*file, quote(path), {hasher, limits});
  fmt::print("{}\n", finding.description);
  if (!finding.sound_size) return finding.is_sound ? kSound : kDamaged;
  if (!may_fix) return kDamaged;
  const std::string kept = cut_log(files, *file, path, *finding.sound_size);
  fmt::print("Cut it to {} bytes. The original is kept as {}\n", *finding.sound_size, quote(kept));
  return kSound;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Checks a snapshot, or Venn's append-only log.", "venn-check");
  app.footer("Exits with 0 if the file is sound or mended, 1 if not, and 2 if it cannot tell.");
  std::string path;
  bool may_fix = false;
  app.add_option("file", path, "The snapshot or the log.")->required();
  app.add_flag("--fix", may_fix,
               "Keep a copy of a damaged log, and cut it at its last sound frame.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSound : kCannotCheck;
  }
  return check(path, may_fix);
} catch (const std::exception& error) {
  std::fprintf(stderr, "venn-check: %s\n", error.what());
  return kCannotCheck;
}
