#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace venn {

// An open file. Failures are thrown as StorageError.
class File {
 public:
  virtual ~File() = default;
  // Returns the number of bytes read, which is short only at the end.
  virtual size_t read(uint64_t offset, std::span<char> bytes) = 0;
  virtual void append(std::string_view bytes) = 0;
  virtual uint64_t size() = 0;
  virtual void truncate(uint64_t size) = 0;
  virtual void sync() = 0;
};

class FileSystem {
 public:
  virtual ~FileSystem() = default;
};

// Writes aside, syncs and renames, keeping the permissions of the file that it replaces.
void replace_file(FileSystem& files, const std::string& path, std::string_view contents);

}  // namespace venn
