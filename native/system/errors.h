// Failures, graded by what the caller should do about them.
#pragma once

#include <memory>
#include <stdexcept>

namespace tidings {

// Transient: a full disk, a failed call, a store that is closing. Nothing was refused for good.
struct TryLater : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The same, with an account of the work that was done before, and is durable.
template <typename Account>
struct StoppedPartWay : TryLater {
  StoppedPartWay(const TryLater& cause, Account account)
      : TryLater(cause), done(std::make_shared<const Account>(std::move(account))) {}

  std::shared_ptr<const Account> done;
};

// Persistent: stored data cannot be used until an operator has acted.
struct BadData : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The request itself is wrong, and would be wrong again.
struct BadRequest : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace tidings
