#pragma once

#include "venn/access/denial_log.h"
#include "venn/access/profile.h"
#include "venn/engine/execution/user.h"

namespace venn::access {

// A named profile. Callers share it, so a change reaches each at its next command.
class Account final : public User {
 public:
  Account(std::string name, Profile profile, DenialLog& denials);

  const Profile& profile() const { return profile_; }
  void set_profile(Profile profile);

  bool may_run(const Command& command, Texts request) const override {
    return !profile_.judge(command, request);
  }
  bool may_read(std::string_view key) const override;
  bool may_run_on_any_key(const Command& command, Texts request) const override;
  void demand(const Caller& caller, const Command& command, Texts request,
              Occasion occasion) const override;

  // A sentence that names the command, key or channel.
  std::string explain(const Denial& denial) const;

 private:
  bool has_right_to(std::string_view key) const override;
  void summarise_profile();
  std::string refusal(const Denial& denial, Occasion occasion) const;

  Profile profile_;
  DenialLog& denials_;
};

}  // namespace venn::access
