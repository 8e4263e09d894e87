#pragma once

#include "venn/platform/file_system.h"

namespace venn {

class PosixFileSystem : public FileSystem {
 public:
  std::unique_ptr<File> open(const std::string& path) override;
  std::unique_ptr<File> open_locked(const std::string& path) override;
  std::unique_ptr<File> create(const std::string& path, const std::string& model) override;
  bool exists(const std::string& path) override;
  std::vector<std::string> list(const std::string& folder) override;
  void rename(const std::string& from, const std::string& to, IfExists if_exists) override;
  void remove(const std::string& path) override;
  void sync_folder(const std::string& folder) override;
};

}  // namespace venn
