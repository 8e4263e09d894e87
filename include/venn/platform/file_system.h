#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace venn {

// An open file. Failures are thrown as StorageError. One thread may sync while another appends.
class File {
 public:
  virtual ~File() = default;
  // Returns the number of bytes read, which is short only at the end.
  virtual size_t read(uint64_t offset, std::span<char> bytes) = 0;
  // A failure may leave part of the bytes in the file.
  virtual void append(std::string_view bytes) = 0;
  virtual uint64_t size() = 0;
  virtual void truncate(uint64_t size) = 0;
  virtual void sync() = 0;
  // What a child process must keep open in order to use this file, if anything.
  virtual int descriptor() const { return -1; }
};

enum class IfExists : uint8_t { kReplace, kFail };

// The disk, which tests replace. Failures are thrown as StorageError.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // For reading. Null if there is no such file.
  virtual std::unique_ptr<File> open(const std::string& path) = 0;
  // For reading and appending, and locked until it is closed. Null if there is no such file.
  // Throws FileInUse if it is locked already.
  virtual std::unique_ptr<File> open_locked(const std::string& path) = 0;
  // A new file, locked likewise, with the permissions of `model` if that exists. Null if the name
  // is taken.
  virtual std::unique_ptr<File> create(const std::string& path, const std::string& model) = 0;

  virtual bool exists(const std::string& path) = 0;
  // The names in a folder: none if there is no such folder.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  virtual void rename(const std::string& from, const std::string& to, IfExists if_exists) = 0;
  // A missing file is no failure.
  virtual void remove(const std::string& path) = 0;
  // A file's creation, renaming or removal survives a power cut only once its folder is synced.
  virtual void sync_folder(const std::string& folder) = 0;
};

std::string path_in(std::string_view folder, std::string_view name);
std::string folder_of(std::string_view path);
// The path itself or, if that is taken, the first free one of path-2, path-3 and so on.
std::string unused_path(FileSystem& files, const std::string& path);

}  // namespace venn
