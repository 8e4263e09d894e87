#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace venn {

// Its text is one line that names the cause, fit for the log.
class StorageError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The data is sound, but this server cannot hold it, however often it tries.
class UnfitData : public StorageError {
  using StorageError::StorageError;
};

// It has a type that Venn lacks.
class ForeignType : public UnfitData {
  using UnfitData::UnfitData;
};

// Another server holds the file's lock.
class FileInUse : public StorageError {
  using StorageError::StorageError;
};

// The data ends in the middle of a record.
class Truncated : public StorageError {
  using StorageError::StorageError;
};

// A log is sound up to `offset`, where a frame starts that is not.
class DamagedFrame : public StorageError {
 public:
  DamagedFrame(const std::string& text, uint64_t start) : StorageError(text), offset(start) {}

  uint64_t offset;
};

}  // namespace venn
