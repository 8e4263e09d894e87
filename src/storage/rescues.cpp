#include "venn/storage/rescues.h"

#include <algorithm>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/storage/rdb/writer.h"
#include "venn/storage/staged_file.h"

namespace venn {
namespace {

bool has_every_key(const Keyspace& theirs, const Database& ours) {
  const Database& counterpart = theirs[ours.index()];
  const int64_t now = theirs.shared().environment.clock.unix_milliseconds();
  bool has_all = true;
  ours.keys().scan(0, SIZE_MAX, [&](const Value& value) {
    has_all =
        has_all && (ours.is_overdue(value, now) || counterpart.find(value.label()) != nullptr);
  });
  return has_all;
}

}  // namespace

bool Rescues::has_diverged(const Keyspace& primarys, const Lineage& primarys_lineage) const {
  const Keyspace& ours = context_.keyspace;
  if (std::ranges::all_of(ours, [](const Database& each) { return each.size() == 0; }))
    return false;
  if (!context_.lineage.is_unknown()) return !primarys_lineage.includes(context_.lineage);
  return !std::ranges::all_of(ours,
                              [&](const Database& each) { return has_every_key(primarys, each); });
}

void Rescues::save_if_diverged(const Keyspace& primarys, const Lineage& primarys_lineage,
                               const std::function<void()>& on_progress) {
  const Config& config = context_.config;
  last_ok_ = true;
  if (config.save.empty() && !config.appendonly) return;
  if (!has_diverged(primarys, primarys_lineage)) return;
  const int64_t now = context_.clock().unix_milliseconds();
  const std::string name =
      fmt::format("{}{:%Y%m%dT%H%M%S}.{:03}Z", prefix(), fmt::gmtime(now / 1000), now % 1000);
  const std::string path = unused_path(context_.files, path_in(config.dir, name));
  try {
    StagedFile staged(context_.files, path, context_.snapshot_path());
    rdb::SnapshotWriter(context_, {}).append_to(staged.file(), on_progress);
    staged.commit(IfExists::kFail);
  } catch (const StorageError& error) {
    last_ok_ = false;
    throw StorageError(fmt::format(
        "a full sync would destroy writes that the primary never had, and they cannot be saved "
        "aside first: {}",
        error.what()));
  }
  context_.log.warning(fmt::format(
      "ERROR: the primary never had some of this server's writes, which the full sync destroys. "
      "The data as it was is saved in {}: see docs/scaling.md",
      quote(path)));
  try {
    remove_surplus();
  } catch (const StorageError& error) {
    context_.log.warning(fmt::format("Cannot remove an old rescue snapshot: {}", error.what()));
  }
}

std::vector<std::string> Rescues::names() const {
  std::vector<std::string> names = context_.files.list(context_.config.dir);
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix()); });
  std::ranges::sort(names);
  return names;
}

// The largest stays, or a primary that keeps restarting empty would push out the one that matters.
void Rescues::remove_surplus() const {
  std::vector<std::string> paths = names();
  if (std::ssize(paths) <= context_.config.max_rescue_snapshots) return;
  for (std::string& path : paths) path = path_in(context_.config.dir, path);
  const auto size_of = [&](const std::string& path) {
    const auto file = context_.files.open(path);
    return file ? file->size() : 0;
  };
  paths.erase(std::ranges::max_element(paths, {}, size_of));
  paths.resize(paths.size() + 1 - static_cast<size_t>(context_.config.max_rescue_snapshots));
  for (const std::string& path : paths) {
    context_.files.remove(path);
    context_.log.notice(fmt::format("Removed {}, by max-rescue-snapshots", quote(path)));
  }
}

RescueStatus Rescues::status() const try {
  const std::vector<std::string> kept = names();
  return {kept.size(), kept.empty() ? "" : kept.back(), last_ok_};
} catch (const StorageError&) {
  return {0, "", false};
}

}  // namespace venn
