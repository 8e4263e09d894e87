#include "venn/storage/rdb/writer.h"

#include "venn/storage/rdb/encoder.h"

namespace venn::rdb {
namespace {

void write_field(Encoder& out, std::string_view name, std::string_view value) {
  out.fixed(Opcode::kAuxiliary);
  out.string(name);
  out.string(value);
}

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

// Only what the policy evicts by, so that a restart does not make all keys look alike.
void write_usage(Encoder& out, const Value& value, const UsageRules& rules, int64_t now) {
  if (rules.counts_uses) {
    out.fixed(Opcode::kFrequency);
    out.fixed(static_cast<uint8_t>(rules.frequency(value, now)));
  } else if (rules.evicts_the_idlest) {
    out.fixed(Opcode::kIdleTime);
    out.length(static_cast<uint64_t>(UsageRules::idle_milliseconds(value, now) / 1000));
  }
}

// Overdue keys are written too: the deletion that follows in a log or a stream settles them.
void write_database(Encoder& out, const Database& database, const UsageRules& rules, int64_t now) {
  out.fixed(Opcode::kDatabase);
  out.length(database.index());
  out.fixed(Opcode::kSizes);
  out.length(database.size());
  out.length(database.deadlines().size());
  database.keys().scan(0, SIZE_MAX, [&](const Value& value) {
    if (const Deadline deadline = database.deadline(value)) {
      out.fixed(Opcode::kDeadlineMilliseconds);
      out.fixed(*deadline);
    }
    write_usage(out, value, rules, now);
    out.type_of(value);
    out.string(value.label());
    out.value(value);
  });
}

}  // namespace

void write_snapshot(File& file, const Keyspace& keyspace, const SkippedKeys& skipped,
                    const Lineage& lineage, const std::optional<StreamPosition>& position,
                    const std::function<void()>& on_progress) {
  constexpr size_t kBufferSize = size_t{256} << 10;
  Encoder out(
      [&](std::string_view bytes) {
        file.append(bytes);
        if (on_progress) on_progress();
      },
      kBufferSize);
  const bool has_deadlines = keyspace.count_expiring_sets() != 0;
  const bool has_timed_hashes = keyspace.count_with_member_deadlines(ValueType::kHash) != 0;
  const std::string_view plain_signature = has_timed_hashes ? kTimedHashSignature : kSignature;
  out.raw(has_deadlines ? kVennSignature : plain_signature);
  write_field(out, kWriterField, has_deadlines ? "2" : "1");
  const int64_t now = keyspace.shared().environment.clock.unix_milliseconds();
  write_field(out, "ctime", std::to_string(now / 1000));
  if (skipped.any()) write_field(out, kSkippedKeysField, "1");
  if (const SlotLedger& ledger = keyspace.slot_ledger(); !ledger.records().empty())
    write_field(out, kSlotLedgerField, ledger.encode());
  if (!lineage.is_unknown()) write_field(out, kLineageField, lineage.encode());
  if (position) {
    write_field(out, kStreamDatabaseField, std::to_string(position->database));
    write_field(out, kStreamIdField, position->id);
    write_field(out, kStreamOffsetField, std::to_string(position->offset));
    write_skipped_expiries(out, skipped);
  }
  for (const Database& database : keyspace) {
    if (database.size() != 0) write_database(out, database, keyspace.shared().usage, now);
  }
  out.fixed(Opcode::kEnd);
  out.finish();
}

}  // namespace venn::rdb
