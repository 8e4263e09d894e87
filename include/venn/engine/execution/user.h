#pragma once

#include <string>

#include "venn/engine/execution/command.h"

namespace venn {

struct Caller;

// Whom a caller is signed in as. The engine asks, and the layer `access` has the rules.
class User {
 public:
  // Where a request is being checked, which decides how a refusal is worded.
  enum class Occasion : uint8_t { kArrival, kExec, kScript };

  User(const User&) = delete;
  User& operator=(const User&) = delete;
  virtual ~User() = default;

  const std::string& name() const { return name_; }
  // Whether it is enabled and needs no password.
  bool is_open() const { return is_open_; }
  // Whether it may run anything, so that there is nothing to ask.
  bool is_unrestricted() const { return is_unrestricted_; }

  // Whether it has some right to that key, without which it is not told the name.
  bool may_see(std::string_view key) const { return sees_every_key_ || has_right_to(key); }
  // Whether it may be told what the key holds.
  virtual bool may_read(std::string_view key) const = 0;
  bool sees_every_key() const { return sees_every_key_; }

  // These take a request that the command accepts.
  virtual bool may_run(const Command& command, Texts request) const = 0;
  // For a command that goes on to read keys that it does not name.
  virtual bool may_run_on_any_key(const Command& command, Texts request) const = 0;
  // Unless it may run the request, records the denial and throws CommandError.
  virtual void demand(const Caller& caller, const Command& command, Texts request,
                      Occasion occasion) const = 0;

 protected:
  explicit User(std::string name) : name_(std::move(name)) {}

  void summarise(bool is_open, bool is_unrestricted, bool sees_every_key) {
    is_open_ = is_open;
    is_unrestricted_ = is_unrestricted;
    sees_every_key_ = sees_every_key;
  }

 private:
  virtual bool has_right_to(std::string_view key) const = 0;

  bool sees_every_key_ = false;
  bool is_unrestricted_ = false;
  bool is_open_ = false;
  std::string name_;
};

}  // namespace venn
