#include "venn/storage/rdb/writer.h"

#include <string>

#include "venn/core/set/hashtable.h"
#include "venn/storage/native/values.h"
#include "venn/storage/rdb/format.h"

namespace venn::rdb {
namespace {

void write_skipped_expiries(Encoder& out, const SkippedKeys& skipped) {
  for (const auto& [database, expiries] : skipped.expiries()) {
    for (const auto& [key, expiry] : expiries) {
      std::string field(sizeof(SkippedExpiryHeader), '\0');
      store(field.data(), SkippedExpiryHeader{expiry.deadline, static_cast<uint32_t>(database),
                                              expiry.is_certain ? 1U : 0U});
      write_field(out, kSkippedExpiryField, field + key);
    }
  }
}

void write_held_strings(Encoder& out, const Keyspace& keyspace) {
  const Dictionary& dictionary = keyspace.shared().environment.dictionary;
  if (dictionary.size() == 0) return;
  native::TableUnion held;
  for (const Database& database : keyspace) {
    database.keys().scan(0, SIZE_MAX, [&](const Value& value) {
      if (value.has_pieces()) held.add(value.table().strings().numbers());
    });
  }
  out.fixed(Opcode::kStringPages);
  native::write_strings(out, dictionary, held.result()).finish();
}

// The oldest version that holds the data.
std::string_view plain_signature(const Keyspace& keyspace, Dialect dialect) {
  if (keyspace.count_with_member_deadlines(ValueType::kHash) == 0) return kSignature;
  return signature_for_timed_hashes(dialect);
}

}  // namespace

void write_field(Encoder& out, std::string_view name, std::string_view value) {
  out.fixed(Opcode::kAuxiliary);
  out.string(name);
  out.string(value);
}

void write_deadline(Encoder& out, Deadline deadline) {
  if (!deadline) return;
  out.fixed(Opcode::kDeadlineMilliseconds);
  out.fixed(*deadline);
}

// Overdue keys are written too: the deletion that follows in a log or a stream settles them.
void SnapshotWriter::write(Encoder::Sink sink) const {
  const bool is_native = options_.format == SnapshotFormat::kVenn;
  Encoder out(std::move(sink), kSnapshotBufferSize, options_.dialect);
  native::ValueWriter compact(out);
  native::CopyOrder copies;
  const auto select = [&](size_t database) {
    out.fixed(Opcode::kDatabase);
    out.length(database);
  };
  const auto write_key = [&](const Database& database, const Value& value,
                             native::Descent descent) {
    write_deadline(out, database.deadline(value));
    write_usage(out, value);
    const auto type = is_native ? native::ValueWriter::type_for(value) : std::nullopt;
    type ? out.fixed(*type) : out.type_of(value);
    out.string(value.label());
    type ? compact.write(value, descent).finish() : out.value(value);
  };
  write_header(out);
  if (is_native) write_held_strings(out, stored_.keyspace);
  for (const Database& database : stored_.keyspace) {
    if (database.size() == 0) continue;
    select(database.index());
    out.fixed(Opcode::kSizes);
    out.length(database.size());
    out.length(database.deadlines().size());
    database.keys().scan(0, SIZE_MAX, [&](const Value& value) {
      const bool waits = is_native && value.has_pieces() && copies.add(value, database.index());
      if (!waits) write_key(database, value, {});
    });
  }
  for (const auto& [value, database, descent] : copies.take()) {
    select(database);
    write_key(stored_.keyspace[database], *value, descent);
  }
  out.fixed(Opcode::kEnd);
  out.finish();
}

void SnapshotWriter::append_to(File& file, const std::function<void()>& on_progress) const {
  write([&](std::string_view bytes) {
    file.append(bytes);
    if (on_progress) on_progress();
  });
}

void SnapshotWriter::write_header(Encoder& out) const {
  const Keyspace& keyspace = stored_.keyspace;
  const bool has_deadlines = keyspace.count_expiring_sets() != 0;
  if (options_.format == SnapshotFormat::kVenn) {
    out.raw(kNativeSignature);
    write_field(out, kWriterField, "3");
  } else {
    out.raw(has_deadlines ? kVennSignature : plain_signature(keyspace, options_.dialect));
    write_field(out, kWriterField, has_deadlines ? "2" : "1");
  }
  write_field(out, "ctime", std::to_string(now_ / 1000));
  if (stored_.skipped.any()) write_field(out, kSkippedKeysField, "1");
  if (const SlotLedger& ledger = keyspace.slot_ledger(); !ledger.records().empty())
    write_field(out, kSlotLedgerField, ledger.encode());
  if (!stored_.lineage.is_unknown()) write_field(out, kLineageField, stored_.lineage.encode());
  if (const auto& position = options_.position) {
    write_field(out, kStreamDatabaseField, std::to_string(position->database));
    write_field(out, kStreamIdField, position->id);
    write_field(out, kStreamOffsetField, std::to_string(position->offset));
    if (options_.resumes) write_field(out, kResumesField, position->encode());
    write_skipped_expiries(out, stored_.skipped);
  }
}

// Only what the policy evicts by, so that a restart does not make all keys look alike.
void SnapshotWriter::write_usage(Encoder& out, const Value& value) const {
  const UsageRules& rules = stored_.keyspace.shared().usage;
  if (rules.counts_uses) {
    out.fixed(Opcode::kFrequency);
    out.fixed(static_cast<uint8_t>(rules.frequency(value, now_)));
  } else if (rules.evicts_the_idlest) {
    out.fixed(Opcode::kIdleTime);
    out.length(static_cast<uint64_t>(UsageRules::idle_milliseconds(value, now_) / 1000));
  }
}

}  // namespace venn::rdb
