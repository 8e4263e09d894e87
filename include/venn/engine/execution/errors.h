#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace venn {

// Any std::runtime_error that leaves a handler becomes its reply. The text starts with a code.
class CommandError : public std::runtime_error {
 public:
  explicit CommandError(std::string_view text) : std::runtime_error(std::string(text)) {}
};

// Redis's texts, which clients and their tests match.
namespace errors {

using Text = std::string_view;

inline constexpr Text kSyntax = "ERR syntax error";
inline constexpr Text kNotInteger = "ERR value is not an integer or out of range";
inline constexpr Text kNotPositive = "ERR value is out of range, must be positive";
inline constexpr Text kNoSuchKey = "ERR no such key";
inline constexpr Text kSameObject = "ERR source and destination objects are the same";
inline constexpr Text kDatabaseRange = "ERR DB index is out of range";
inline constexpr Text kStringTooLong =
    "ERR string exceeds maximum allowed size (proto-max-bulk-len)";
inline constexpr Text kBusy =
    "BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.";
inline constexpr Text kNoAuth = "NOAUTH Authentication required.";
inline constexpr Text kWrongPassword =
    "WRONGPASS invalid username-password pair or user is disabled.";
inline constexpr Text kOutOfMemory = "OOM command not allowed when used memory > 'maxmemory'.";
inline constexpr Text kNeedsTooMuchMemory =
    "OOM command needs more memory for its work and its reply than 'maxmemory' or the memory "
    "ceiling allows.";
inline constexpr Text kLoading = "LOADING Redis is loading the dataset in memory";
inline constexpr Text kNoCluster = "ERR This instance has cluster support disabled";
inline constexpr Text kReadOnly = "READONLY You can't write against a read only replica.";
inline constexpr Text kNoReplicas = "NOREPLICAS Not enough good replicas to write.";
inline constexpr Text kPrimaryDown =
    "MASTERDOWN PeerConnection with MASTER is down and replica-serve-stale-data is set to 'no'.";
inline constexpr Text kNotInTransaction = "ERR Command not allowed inside a transaction";
inline constexpr Text kTooManyClients = "ERR max number of clients reached";
inline constexpr Text kHelloBeforeAuth =
    "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO "
    "<proto> AUTH <user> <pass> option can be used to authenticate the client and select the RESP "
    "protocol version at the same time";
inline constexpr Text kWaitOnReplica =
    "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a "
    "replica is configured to be writable (which is not the default) writes to replicas are just "
    "local and are not propagated.";
inline constexpr Text kProtectedMode =
    "DENIED Venn is running in protected mode: it has no password, so it serves only clients on "
    "its own machine. Set requirepass or, on a network that you trust, set protected-mode to no.";

inline std::string bad_subcommand_form(std::string_view container, std::string_view subcommand) {
  return "ERR unknown subcommand or wrong number of arguments for '" + std::string(subcommand) +
         "'. Try " + std::string(container) + " HELP.";
}

inline std::string wrong_arity(Text command) {
  return "ERR wrong number of arguments for '" + std::string(command) + "' command";
}

inline std::string out_of_range(int64_t least, int64_t most) {
  return "ERR value is out of range, value must between " + std::to_string(least) + " and " +
         std::to_string(most);
}

inline std::string invalid_expiry(Text command) {
  return "ERR invalid expire time in '" + std::string(command) + "' command";
}

inline constexpr std::string_view kDataAtCeiling =
    "OOM command not allowed when used memory > three quarters of the memory ceiling.";
inline constexpr std::string_view kRemovalsGrow =
    "OOM removing members from copies of large values is taking more memory than the ceiling "
    "allows. Delete whole keys.";
inline constexpr std::string_view kPastCeiling =
    "OOM the data does not fit under this server's memory ceiling";

}  // namespace errors

struct NeedsTooMuchMemory : CommandError {
  NeedsTooMuchMemory() : CommandError(errors::kNeedsTooMuchMemory) {}
};
}  // namespace venn
