#pragma once

#include <string>
#include <string_view>

#include "venn/core/set/set.h"

namespace venn {

// The payload of DUMP and RESTORE: an RDB value, the format's version and a checksum.
std::string dump_value(const Value& value);
// Throws StorageError, whose text is Redis's reply without the leading "ERR ".
Value::Ptr restore_value(std::string_view label, std::string_view payload,
                         const SetContext& context);

}  // namespace venn
