#pragma once

#include <string>
#include <vector>

// What a command does with one of its keys, in the terms of Redis's key specifications. A user's
// rights to read and to write are judged by it.
namespace venn::key_use {

// What becomes of the key as a whole.
inline constexpr unsigned kReadOnly = 1U << 0;
inline constexpr unsigned kReadWrite = 1U << 1;
inline constexpr unsigned kOverwrite = 1U << 2;
inline constexpr unsigned kRemove = 1U << 3;
// What is done with its data. A size, a type or the presence of a member is not counted as data.
inline constexpr unsigned kAccess = 1U << 4;
inline constexpr unsigned kUpdate = 1U << 5;
inline constexpr unsigned kInsert = 1U << 6;
inline constexpr unsigned kDelete = 1U << 7;

// What rows say.
inline constexpr unsigned kInspects = kReadOnly;
inline constexpr unsigned kReads = kReadOnly | kAccess;
inline constexpr unsigned kAdds = kReadWrite | kInsert;
inline constexpr unsigned kAlters = kReadWrite | kUpdate;
inline constexpr unsigned kTrims = kReadWrite | kDelete;
inline constexpr unsigned kTakes = kTrims | kAccess;
inline constexpr unsigned kEdits = kAlters | kAccess;
inline constexpr unsigned kCreates = kOverwrite | kInsert;
inline constexpr unsigned kReplaces = kOverwrite | kUpdate;
inline constexpr unsigned kErases = kRemove | kDelete;

// Such as "RW" and "insert".
std::vector<std::string> names(unsigned use);

}  // namespace venn::key_use
