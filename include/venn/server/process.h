#pragma once

#include <string>

#include "venn/config/config.h"

namespace venn {

// Changes to `dir`, and makes that setting absolute. Throws std::runtime_error.
void enter_working_folder(Config& config);

// Detaches if asked to, ignores the signals that a failed write raises, and takes all the file
// descriptors that it may. If those are too few for `maxclients`, it lowers that with a warning.
void prepare_process(Config& config, Log& log);

// A file that holds a number, such as the process id, for as long as this object lives.
class NumberFile {
 public:
  // An empty path is no file. Throws std::runtime_error.
  NumberFile(const std::string& path, int64_t number);
  NumberFile(const NumberFile&) = delete;
  NumberFile& operator=(const NumberFile&) = delete;
  ~NumberFile();

 private:
  std::string path_;
};

}  // namespace venn
