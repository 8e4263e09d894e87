#pragma once

#include <functional>
#include <memory>
#include <string>

#include "venn/platform/file_system.h"

namespace venn {

// A file that is written under a temporary name beside its target, and is removed unless it gets
// the target's name.
class StagedFile {
 public:
  // It gets the permissions of `model`, or else those of the file that it will replace.
  StagedFile(FileSystem& files, std::string target, const std::string& model = {});
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const std::string& target() const { return target_; }
  File& file() { return *file_; }
  // Gives up the open file, and leaves this object in charge of its name.
  std::unique_ptr<File> release() { return std::move(file_); }

  void rename(IfExists if_exists);
  // Syncs and renames, so that a power cut leaves the old target or the whole new one.
  void commit(IfExists if_exists = IfExists::kReplace);

  // Removes what killed servers left half written. A running server's files are locked, and stay.
  static void remove_abandoned(FileSystem& files, const std::string& folder);

 private:
  FileSystem& files_;
  std::string target_;
  std::string temporary_;  // empty once renamed
  std::unique_ptr<File> file_;
};

// Writes aside, syncs and renames, keeping the permissions of the file that it replaces.
void replace_file(FileSystem& files, const std::string& path, std::string_view contents);

// Copies the open file `source`, with its permissions, to a path that must be free.
void copy_file(FileSystem& files, File& source, const std::string& source_path,
               const std::string& target, const std::function<void()>& on_progress = {});

}  // namespace venn
