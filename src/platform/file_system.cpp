#include "venn/platform/file_system.h"

#include <filesystem>

namespace venn {

std::string path_in(std::string_view folder, std::string_view name) {
  return (std::filesystem::path(folder) / name).lexically_normal();
}

std::string folder_of(std::string_view path) {
  const std::string folder = std::filesystem::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

std::string unused_path(FileSystem& files, const std::string& path) {
  std::string candidate = path;
  for (int n = 2; files.exists(candidate); ++n) candidate = path + '-' + std::to_string(n);
  return candidate;
}

}  // namespace venn
