#include "venn/storage/rdb/reader.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "venn/platform/storage_error.h"
#include "venn/storage/foreign/rdb_types.h"
#include "venn/storage/native/values.h"
#include "venn/storage/rdb/value_reader.h"

namespace venn::rdb {
namespace {

class SnapshotReader {
 public:
  enum class Purpose : uint8_t { kLoad, kCheck, kSurvey };

  // There is a keyspace only for a load.
  SnapshotReader(ByteReader& bytes, const SetContext& sets, Keyspace* keyspace,
                 SkippedKeys& skipped, const ReadOptions& options, Purpose purpose)
      : bytes_(bytes),
        keyspace_(keyspace),
        skipped_(skipped),
        options_(options),
        purpose_(purpose),
        decoder_(bytes),
        values_(decoder_, sets),
        compact_(decoder_, sets, true) {}

  ReadSummary read(const Visitor& visitor = {}) {
    visitor_ = visitor;
    bytes_.start_checksum();
    read_signature();
    while (!bytes_.next_is("\xFF")) {
      read_record(bytes_.take<uint8_t>());
      if (purpose_ == Purpose::kSurvey && is_venns_) return {};
    }
    store_arrivals();
    bytes_.take<Opcode>();
    const uint64_t checksum = bytes_.finish_checksum();
    // Venn's own snapshots have one, whatever a damaged version says.
    if (has_checksum_ || is_venns_) check_checksum(checksum);
    return summary_;
  }

 private:
  struct Usage {
    std::optional<uint8_t> frequency;
    std::optional<uint32_t> idle_seconds;
  };

  // A key on its way into the table.
  struct Arrival {
    Value::Ptr value;
    Deadline deadline;
    Usage usage;
  };

  void check_checksum(uint64_t computed) {
    const auto stored = bytes_.take<uint64_t>();
    // Redis stores zero under `rdbchecksum no`. Venn never does, so there it is damage.
    if (stored != computed && (stored != 0 || is_venns_))
      bytes_.fail("the checksum of the snapshot that ends here is wrong");
  }

  // Newer versions are tried: they only add record types, and an unknown one stops the load.
  void read_signature() {
    constexpr std::string_view kFirst = "REDIS0001";
    constexpr std::string_view kFirstWithChecksum = "REDIS0005";
    if (!starts_with_snapshot(bytes_)) bytes_.fail("this is not the start of an RDB snapshot");
    const std::string_view signature = bytes_.take(kSignature.size());
    if (signature.starts_with("VALKEY")) dialect_ = Dialect::kValkey;
    if (signature < kFirst || !std::ranges::all_of(signature.substr(6), is_digit))
      bytes_.fail("the RDB version " + quote(signature) + " is not supported");
    has_checksum_ = signature >= kFirstWithChecksum;
    is_native_ = signature.starts_with("VENNDB") && signature >= kNativeSignature;
  }

  void read_record(uint8_t first_byte) {
    if (first_byte == kValkeySlotImport && dialect_ == Dialect::kValkey) {
      read_slot_import(decoder_, importing_);
      // The effects that follow a snapshot carry the import on, and need what it has so far.
      drops_imports_ = options_.drops_overdue_keys;
      return;
    }
    switch (static_cast<Opcode>(first_byte)) {
      case Opcode::kAuxiliary:
        read_field();
        break;
      case Opcode::kStringPages:
        is_native_ ? run(compact_.read_strings()) : skip_foreign_key(first_byte, {});
        break;
      case Opcode::kDatabase:
        store_arrivals();
        database_ = decoder_.length();
        break;
      case Opcode::kDeadlineMilliseconds:
        deadline_ = bytes_.take<int64_t>();
        break;
      case Opcode::kDeadlineSeconds:
        deadline_ = int64_t{bytes_.take<int32_t>()} * 1000;
        break;
      case Opcode::kFrequency:
        usage_.frequency = bytes_.take<uint8_t>();
        break;
      case Opcode::kIdleTime:
        usage_.idle_seconds =
            static_cast<uint32_t>(std::min<uint64_t>(decoder_.length(), UINT32_MAX));
        break;
      case Opcode::kSizes:
        read_sizes();
        break;
      case Opcode::kSlotInfo:
        skip_lengths(3);
        break;
      case Opcode::kModuleData:  // Redis 8's bundled modules write this even when unused
        skip_module_record(decoder_);
        break;
      case Opcode::kFunctions:
        leave_out("function", "a library");
        decoder_.string();
        break;
      default:
        read_key(first_byte, std::exchange(deadline_, {}));
        usage_ = {};
    }
  }

  // A few bytes can be much work.
  void run(Steps steps) {
    constexpr uint64_t kStepsBetweenReports = 64;
    while (steps.step()) {
      if (++steps_ % kStepsBetweenReports == 0 && bytes_.on_progress) bytes_.on_progress();
    }
  }

  void skip_lengths(int count) {
    for (; count > 0; --count) decoder_.length();
  }

  // A damaged count must not size anything: each key takes at least three bytes.
  void read_sizes() {
    const uint64_t keys = std::min(decoder_.length(), bytes_.remaining() / 3);
    skip_lengths(1);
    if (Database* database = filled_database()) database->reserve(keys);
  }

  void read_field() {
    const std::string name(decoder_.string());
    const std::string_view value = decoder_.string();
    if (visitor_.on_field) visitor_.on_field(name, value);
    if (name == kWriterField) is_venns_ = true;
    if (name == kResumesField) read_resume_point(value);
    if (name == kSkippedKeysField) skipped_.note();
    if (name == kSkippedExpiryField) read_skipped_expiry(value);
    if (name == kSlotLedgerField) read_slot_ledger(value);
    if (name == kLineageField && !summary_.lineage.decode(value))
      bytes_.fail("the lineage is malformed");
    if (name == kStreamDatabaseField && purpose_ == Purpose::kLoad) {
      const int64_t index = std::max<int64_t>(parse_integer(value).value_or(0), 0);
      summary_.stream_database = database_at(static_cast<uint64_t>(index)).index();
    }
  }

  void read_resume_point(std::string_view field) {
    summary_.lineage.resume_point = StreamPosition::decode(field);
    if (!summary_.lineage.resume_point) bytes_.fail("the position in the stream is malformed");
    // Replicas that resume still have those keys, and must be told of their expiry.
    options_.drops_overdue_keys = false;
  }

  void read_slot_ledger(std::string_view field) {
    SlotLedger unkept;
    SlotLedger& ledger = purpose_ == Purpose::kLoad ? keyspace_->slot_ledger() : unkept;
    if (!ledger.decode(field)) bytes_.fail("the record of moved slots is malformed");
  }

  void read_skipped_expiry(std::string_view field) {
    if (field.size() < sizeof(SkippedExpiryHeader)) bytes_.fail("a skipped key's entry is short");
    const auto header = load<SkippedExpiryHeader>(field.data());
    skipped_.set(header.database, field.substr(sizeof(header)),
                 SkippedKeys::Expiry{header.deadline, header.is_certain != 0});
  }

  void read_key(uint8_t type_number, Deadline deadline) {
    const bool is_compact = is_native_ && native::ValueReader::reads(type_number);
    const auto type =
        is_compact ? static_cast<Type>(type_number) : native_type(type_number, dialect_);
    if (!type) {
      skip_foreign_key(type_number, deadline);
      return;
    }
    key_ = decoder_.string();
    const bool is_overdue = options_.drops_overdue_keys && deadline && *deadline < moment_.now;
    const bool is_dropped = purpose_ == Purpose::kSurvey || is_overdue || drops_as_half_imported();
    Value::Ptr value;
    if (is_compact) {
      run(compact_.read(*type, key_, value));  // others may share its pieces
    } else if (is_dropped) {
      values_.skip(*type);
    } else {
      value = values_.read(*type, key_);
    }
    if (is_dropped || is_empty_collection(*value)) return;  // old versions wrote empty ones
    ++summary_.keys;
    if (purpose_ == Purpose::kLoad) {
      queue_arrival({std::move(value), deadline, usage_});
    } else if (visitor_.on_key) {
      visitor_.on_key(database_, std::move(value), deadline);
    }
  }

  // Keys are stored a few at a time, so that the cache misses of their places overlap.
  void queue_arrival(Arrival arrival) {
    constexpr size_t kArrivalsInABatch = 32;
    const KeyTable& keys = database_at(database_).keys();
    keys.prefetch_index(keys.hashed(key_).hash);
    arrivals_.push_back(std::move(arrival));
    if (arrivals_.size() == kArrivalsInABatch) store_arrivals();
  }

  void store_arrivals() {
    for (Arrival& arrival : arrivals_) {
      Database& database = database_at(database_);
      const size_t before = database.size();
      Value& value = *arrival.value;
      DatabaseHandle(database, moment_).put(std::move(arrival.value), arrival.deadline);
      if (database.size() == before) bytes_.fail(named_key(value.label()) + " appears twice");
      restore_usage(value, arrival.usage);
    }
    arrivals_.clear();
  }

  void restore_usage(Value& value, const Usage& usage) const {
    const UsageRules& rules = keyspace_->shared().usage;
    if (usage.frequency && rules.counts_uses)
      value.set_stamp(UsageRules::stamp_for_frequency(*usage.frequency, moment_.now));
    if (usage.idle_seconds && rules.evicts_the_idlest)
      value.set_stamp(UsageRules::stamp_for_idle(int64_t{*usage.idle_seconds} * 1000, moment_.now));
  }

  // The shard that such a key came from still has it, and has gone on changing it.
  bool drops_as_half_imported() {
    const bool drops = drops_imports_ && importing_[slot_of(key_)];
    if (drops) ++summary_.half_imported_keys;
    return drops;
  }

  void skip_foreign_key(uint8_t type_number, Deadline deadline) {
    const ForeignForm* form = foreign_form(type_number, dialect_);
    if (form == nullptr) {
      throw ForeignType(fmt::format(
          "{} has a record of the unknown type {} at offset {}: it is damaged, or too new",
          bytes_.name(), type_number, bytes_.offset() - 1));
    }
    key_ = decoder_.string();
    if (!drops_as_half_imported()) {
      leave_out(form->name, options_.skips_foreign_types ? "" : named_key(key_));
      if (deadline) skipped_.set(database_, key_, SkippedKeys::Expiry{*deadline});
    }
    form->skip(decoder_);
  }

  void leave_out(std::string_view type, std::string_view what) {
    if (!options_.skips_foreign_types) {
      throw ForeignType(fmt::format(
          "{} holds {} of type {}, which Venn lacks (offset {}); skip-foreign-types loads the rest",
          bytes_.name(), what, type, bytes_.offset()));
    }
    ++summary_.skipped[type];
    skipped_.note();
  }

  // Null unless the keys that follow are going into one.
  Database* filled_database() {
    const bool fills = purpose_ == Purpose::kLoad && database_ < keyspace_->size();
    return fills ? &(*keyspace_)[database_] : nullptr;
  }

  Database& database_at(uint64_t index) {
    if (index < keyspace_->size()) return (*keyspace_)[index];
    throw UnfitData(fmt::format("{} uses database {} (offset {}), but databases is {}",
                                bytes_.name(), index, bytes_.offset(), keyspace_->size()));
  }

  static std::string named_key(std::string_view key) {
    return "the key " + quote(key.substr(0, 256));
  }

  ByteReader& bytes_;
  Keyspace* keyspace_;
  Moment moment_{
      keyspace_ != nullptr ? keyspace_->shared().environment.clock.unix_milliseconds() : 0,
      Overdue::kKeep};
  SkippedKeys& skipped_;
  ReadOptions options_;
  Purpose purpose_;
  Decoder decoder_;
  ValueReader values_;
  native::ValueReader compact_;
  Visitor visitor_;
  std::vector<Arrival> arrivals_;
  uint64_t steps_ = 0;
  bool is_native_ = false;
  ReadSummary summary_;
  Dialect dialect_ = Dialect::kRedis;
  bool has_checksum_ = true;
  bool is_venns_ = false;
  uint64_t database_ = 0;
  Deadline deadline_;  // of the next key
  Usage usage_;        // likewise
  std::string key_;
  std::bitset<kHashSlots> importing_;
  bool drops_imports_ = false;
};

}  // namespace

bool starts_with_snapshot(ByteReader& bytes) {
  return bytes.next_is("REDIS") || bytes.next_is("VALKEY") || bytes.next_is("VENNDB");
}

ReadSummary read_snapshot(ByteReader& bytes, Keyspace& keyspace, SkippedKeys& skipped,
                          const ReadOptions& options) {
  return SnapshotReader(bytes, keyspace.shared().sets, &keyspace, skipped, options,
                        SnapshotReader::Purpose::kLoad)
      .read();
}

ReadSummary check_snapshot(ByteReader& bytes, const SetContext& sets) {
  SkippedKeys skipped;
  const ReadOptions options{.skips_foreign_types = true};
  return SnapshotReader(bytes, sets, nullptr, skipped, options, SnapshotReader::Purpose::kCheck)
      .read();
}

void visit_snapshot(ByteReader& bytes, const SetContext& sets, const Visitor& visitor) {
  SkippedKeys skipped;
  SnapshotReader(bytes, sets, nullptr, skipped, {}, SnapshotReader::Purpose::kCheck).read(visitor);
}

bool holds_foreign_types(ByteReader& bytes, const SetContext& sets) {
  try {
    SkippedKeys skipped;
    SnapshotReader(bytes, sets, nullptr, skipped, {}, SnapshotReader::Purpose::kSurvey).read();
    return false;
  } catch (const ForeignType&) {
    return true;
  }
}

}  // namespace venn::rdb
