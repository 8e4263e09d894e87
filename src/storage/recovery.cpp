#include "venn/storage/recovery.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/storage/file_loader.h"
#include "venn/storage/foreign/redis_log.h"

namespace venn {
namespace {

class Recovery {
 public:
  Recovery(const StorageContext& context, AppendLog& append_log, Snapshots& snapshots,
           const Replay& replay, const LoadProgress& on_progress)
      : context_(context),
        files_(context.files),
        append_log_(append_log),
        snapshots_(snapshots),
        replay_(replay),
        on_progress_(on_progress),
        log_path_(context.log_path()),
        redis_folder_(path_in(context.config.dir, context.config.appenddirname)),
        has_redis_folder_(!files_.list(redis_folder_).empty()) {}

  void without_log() {
    if (has_redis_folder_) refuse_to_ignore(redis_folder_);
    try {
      if (files_.exists(log_path_) && files_.open_locked(log_path_)) refuse_to_ignore(log_path_);
    } catch (const FileInUse& error) {
      context_.log.notice(error.what());  // servers may share a folder
    }
    load_snapshot();
  }

  void with_log() {
    std::unique_ptr<File> log = files_.open_locked(log_path_);
    if (log && has_redis_folder_) {
      throw StorageError(
          fmt::format("Both {} and {} exist, and either may be the newer: move one away",
                      quote(log_path_), quote(redis_folder_)));
    }
    if (!log && !has_redis_folder_) {
      load_snapshot();
      write_first_log();
      append_log_.install_first();
      return;
    }
    log ? load_log(std::move(log)) : take_over_redis_folder();
  }

 private:
  [[noreturn]] static void refuse_to_ignore(const std::string& path) {
    throw StorageError(
        fmt::format("appendonly is no, but there is a log, {}. If it is older than the snapshot, "
                    "as when Redis's "
                    "log was turned off, move it away. If it is newer, start with appendonly yes",
                    quote(path)));
  }

  // A file that holds nothing was never Venn's whole log, which always starts with a snapshot.
  [[noreturn]] void refuse_emptied_log() const {
    const std::string snapshot = context_.snapshot_path();
    throw StorageError(fmt::format(
        "{} is empty, so it has lost its data. redis-check-aof --fix does that to Venn's log: use "
        "venn-check. Put a backup in its place, or remove it to start {}",
        quote(log_path_),
        files_.exists(snapshot) ? "from the snapshot " + quote(snapshot) : "with no data"));
  }

  void report_progress() const {
    if (on_progress_) on_progress_(loaded_bytes_, total_bytes_);
  }

  // A Redis folder's files count as one, and so announce their total first.
  FileLoader loader(File& file, const std::string& path) {
    const uint64_t before = std::exchange(opened_bytes_, opened_bytes_ + file.size());
    total_bytes_ = std::max(total_bytes_, opened_bytes_);
    return {context_, file, quote(path), [this, before](uint64_t loaded, uint64_t) {
              loaded_bytes_ = before + loaded;
              report_progress();
            }};
  }

  void write_first_log() {
    append_log_.write_first([this] { report_progress(); });
  }

  void load_snapshot() {
    const std::string path = context_.snapshot_path();
    const auto file = files_.open(path);
    if (!file) return;
    // A replica leaves expiry to its primary.
    if (!loader(*file, path).load_snapshot(!context_.config.replicaof).skipped.empty())
      protect_snapshot();
  }

  // A snapshot that a log made needless to load may still be the only copy of its foreign types.
  void survey_snapshot() {
    const std::string path = context_.snapshot_path();
    try {
      const auto file = files_.open(path);
      if (!file) return;
      ByteReader bytes(*file, quote(path));
      bytes.on_progress = [this] { report_progress(); };
      if (rdb::holds_foreign_types(bytes, context_.keyspace.shared().sets)) protect_snapshot();
    } catch (const StorageError& error) {
      context_.log.warning(fmt::format("{}; the next save replaces it", error.what()));
    }
  }

  void protect_snapshot() {
    context_.skipped.note();
    snapshots_.protect_file();
    context_.log.warning(fmt::format(
        "{} holds types that Venn lacks: nothing is saved until it is moved or dbfilename changes",
        quote(context_.snapshot_path())));
  }

  void load_log(std::unique_ptr<File> file) {
    if (file->size() == 0) refuse_emptied_log();
    FileLoader log = loader(*file, log_path_);
    if (log.is_venn_log()) {
      survey_snapshot();  // first, because loading may cut a torn tail
      const LogExtent extent = log.load_log(replay_);
      append_log_.resume(std::move(file), extent);
      return;
    }
    // Redis 6's file has the name that ours needs. It is copied, not renamed, so that a crash
    // cannot leave the folder without a log.
    log.load_redis_log(replay_, true);
    write_first_log();
    const std::string kept = name_for_imported(log_path_);
    copy_file(files_, *file, log_path_, kept, [this] { report_progress(); });
    set_snapshot_aside();
    append_log_.install_first(std::move(file));
    report_import(log_path_, kept);
  }

  void take_over_redis_folder() {
    const auto paths = redis_log_files(files_, redis_folder_, context_.config.appendfilename);
    const auto open = [this](const std::string& path) {
      auto file = files_.open(path);
      if (!file) throw StorageError(quote(path) + " is in the manifest, but is missing");
      return file;
    };
    for (const std::string& path : paths) total_bytes_ += open(path)->size();
    for (const std::string& path : paths)
      loader(*open(path), path).load_redis_log(replay_, &path == &paths.back());
    write_first_log();
    set_snapshot_aside();
    append_log_.install_first();
    const std::string kept = name_for_imported(redis_folder_);
    files_.rename(redis_folder_, kept, IfExists::kFail);
    files_.sync_folder(folder_of(kept));
    report_import(redis_folder_, kept);
  }

  std::string name_for_imported(const std::string& path) const {
    return unused_path(files_, path + ".imported");
  }

  // Redis leaves its log behind when that is turned off, so the snapshot may be the newer.
  void set_snapshot_aside() const {
    const std::string path = context_.snapshot_path();
    if (!files_.exists(path)) return;
    const std::string kept = name_for_imported(path);
    files_.rename(path, kept, IfExists::kFail);
    files_.sync_folder(folder_of(kept));
    context_.log.notice(fmt::format("The snapshot was not loaded, and is kept as {}", quote(kept)));
  }

  void report_import(const std::string& path, const std::string& kept) const {
    context_.log.notice(
        fmt::format("Took over Redis's log {}, which is kept as {}", quote(path), quote(kept)));
  }

  const StorageContext& context_;
  FileSystem& files_;
  AppendLog& append_log_;
  Snapshots& snapshots_;
  const Replay& replay_;
  const LoadProgress& on_progress_;
  uint64_t opened_bytes_ = 0;
  uint64_t loaded_bytes_ = 0;
  uint64_t total_bytes_ = 0;
  std::string log_path_;
  std::string redis_folder_;
  bool has_redis_folder_;
};

}  // namespace

void recover(const StorageContext& context, AppendLog& append_log, Snapshots& snapshots,
             const Replay& replay, const LoadProgress& on_progress) {
  StagedFile::remove_abandoned(context.files, context.config.dir);
  Recovery recovery(context, append_log, snapshots, replay, on_progress);
  try {
    context.config.appendonly ? recovery.with_log() : recovery.without_log();
  } catch (...) {
    append_log.discard_first();
    throw;
  }
  snapshots.mark_saved();
}

}  // namespace venn
