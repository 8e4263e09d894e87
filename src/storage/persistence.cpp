#include "venn/storage/persistence.h"

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/resp/messages.h"
#include "venn/storage/file_loader.h"
#include "venn/storage/rdb/writer.h"
#include "venn/storage/recovery.h"

namespace venn {

Persistence::Persistence(const Config& config, Keyspace& keyspace, FileSystem& files,
                         Background& background, Log& log)
    : lineage_(keyspace.shared().environment.random()),
      context_{config, keyspace, skipped_, lineage_, files, background, log},
      child_(background, context_.clock()),
      append_log_(context_, child_),
      snapshots_(context_, child_, append_log_) {}

void Persistence::load(const Replay& replay, const LoadProgress& on_progress) {
  is_loading_ = true;
  if (skip_marker_.read()) skipped_.note();
  // Before, so that clients are told the truth meanwhile; and after, since it is the newest.
  const std::string slots = context_.config.cluster_enabled ? slots_file_.read().value_or("") : "";
  load_slots(slots);
  recover(context_, append_log_, snapshots_, replay, on_progress);
  load_slots(slots);
  skipped_.forget_all();  // a primary's stream always starts from a snapshot of its own
  auto& position = lineage_.resume_point;
  if (position && (skipped_.any() || position->database >= context_.keyspace.size()))
    position.reset();
  is_loading_ = false;
}

void Persistence::record_skipped_keys() {
  skipped_.note();
  if (is_loading_) return;  // the log that is written next says so
  if (append_log_.is_on()) append_log_.append_note(kSkippedKeysNote);
  update_skip_marker();
}

void Persistence::update_skip_marker() {
  constexpr std::string_view kText =
      "Venn left keys of other types out of this data. While this file is here, it gives no full "
      "sync to Redis or Valkey. See sync-despite-skipped-keys.\n";
  skipped_.any() ? skip_marker_.put(std::string(kText)) : skip_marker_.remove();
}

void Persistence::load_slots(std::string_view saved) {
  if (context_.keyspace.slot_ledger().decode(saved)) return;
  throw StorageError(
      fmt::format("{} is malformed. Remove it, and other nodes give the slots' owners",
                  quote(slots_file_.path())));
}

void Persistence::save_slots() {
  if (!has_unsaved_slots()) return;
  const SlotLedger& ledger = context_.keyspace.slot_ledger();
  saved_slots_ = ledger.version();
  if (!context_.config.cluster_enabled) return;
  ledger.records().empty() ? slots_file_.remove() : slots_file_.put(ledger.encode());
}

bool Persistence::flush() {
  const bool is_logged = append_log_.flush();
  save_slots();
  return is_logged;
}

void Persistence::start_save() {
  if (is_busy()) throw StorageError("Another save or rewrite is in progress");
  snapshots_.start();
}

bool Persistence::request_rewrite() {
  if (!append_log_.is_on()) {
    context_.log.notice("There is no log to rewrite, because appendonly is no");
    return true;
  }
  const bool must_wait = is_busy();
  append_log_.request_rewrite();
  return !must_wait;
}

void Persistence::apply_config() {
  if (context_.config.appendonly == append_log_.is_on()) return;
  context_.config.appendonly ? append_log_.turn_on() : append_log_.turn_off();
}

std::unique_ptr<ChildOutput> Persistence::start_export(const rdb::WriteOptions& options,
                                                       bool with_length, ChildSlot::Done done) {
  if (is_busy()) throw StorageError("Another save or rewrite is in progress");
  if (!lineage_.is_shared() && !lineage_.is_unknown()) {
    lineage_.share();
    // The replicas will know this data by that mark.
    if (append_log_.is_on()) append_log_.append_note(kLineageSign + lineage_.encode_newest());
  }
  const auto work = [&](const Background::Sink& sink) {
    const rdb::SnapshotWriter writer(context_, options);
    if (with_length) {
      uint64_t length = 0;
      writer.write([&](std::string_view bytes) { length += bytes.size(); });
      sink(encode_snapshot_header(length, ""));
    }
    writer.write(sink);
  };
  return child_.start_into_pipe(work, std::move(done));
}

std::unique_ptr<File> Persistence::make_scratch_file() {
  return StagedFile(context_.files, context_.snapshot_path()).release();
}

size_t Persistence::import_snapshot(File& snapshot, const StreamPosition& position,
                                    const LoadProgress& on_progress) {
  Keyspace& keyspace = context_.keyspace;
  Keyspace loaded(keyspace.shared().environment, context_.config.set_limits, keyspace.size());
  loaded.shared().usage = keyspace.shared().usage;
  if (context_.config.cluster_enabled) loaded[0].index_slots();
  SkippedKeys skipped;
  Lineage lineage;
  const StorageContext aside{context_.config,     loaded,      skipped, lineage, context_.files,
                             context_.background, context_.log};
  const size_t database = FileLoader(aside, snapshot, "the primary's snapshot", on_progress)
                              .load_snapshot(false)
                              .stream_database;

  // It has every write up to its position, which may be later than the last one that it names.
  Lineage included = lineage;
  included.advance(Lineage::number_of(position.id), position.offset);
  rescues_.save_if_diverged(loaded, included, [&, size = snapshot.size()] {
    if (on_progress) on_progress(size, size);
  });

  keyspace.adopt(loaded);
  lineage_.adopt(lineage.is_unknown() ? included : lineage);
  skipped_ = std::move(skipped);
  update_skip_marker();
  append_log_.restart();
  return database;
}

// A child that ends leaves the slot free until the next tick, so that an export gets its turn.
void Persistence::tick(bool may_fork) {
  if (may_fork) append_log_.start_due_rewrite();
  if (may_fork && !is_busy()) snapshots_.start_if_due();
  child_.collect();
  append_log_.tick();
  skip_marker_.tick();
  slots_file_.tick();
}

void Persistence::shut_down(bool save, std::optional<StreamPosition> position) {
  // What the translator knows of skipped keys comes only with a full sync.
  if (skipped_.any()) position.reset();
  snapshots_.cancel();
  append_log_.shut_down(position ? kResumeSign + position->encode() : "");
  // A file that must not be overwritten is no failure if nothing is lost by leaving it.
  const bool is_all_on_disk = append_log_.is_on() || snapshots_.unsaved_changes() == 0;
  if (save && !(is_all_on_disk && snapshots_.is_file_protected())) snapshots_.save(position);
  child_.cancel();
}

PersistenceStatus Persistence::status() const {
  PersistenceStatus status;
  snapshots_.report(status);
  append_log_.report(status);
  return status;
}

}  // namespace venn
