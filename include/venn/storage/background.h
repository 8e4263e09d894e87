#pragma once

namespace venn {

class Background {
 public:
  virtual ~Background() = default;
};

}  // namespace venn
