#pragma once

#include <stdexcept>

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

}  // namespace venn
