// The class Grant, and Site's methods for private hierarchies.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "feed/private_queues.h"
#include "policy/grant.h"

namespace tidings {

void bindAccess(Napi::Env env, Functions& functions, SiteMethods& site) {
  using Names = const std::vector<std::string>&;
  functions.sync("openGrant", [](const std::optional<std::string>& patterns, Names closed) {
    return patterns ? std::make_shared<Grant>(requirePatterns(*patterns), PrivateHierarchies(closed))
                    : std::make_shared<Grant>();
  });
  Methods<Grant> methods(env, "Grant");
  methods.sync("allows", [](Grant& grant, const std::string& group) { return grant.allows(group); });

  site.async("applyPrivate",
             [](RunningSite& running, Names closed) { running.policy.applyPrivate(PrivateHierarchies(closed)); });
  site.async("dropClosed", [](RunningSite& running, Names closed, bool dryRun) {
    return dropClosed(running.store, running.policy, PrivateHierarchies(closed), dryRun);
  });
}

}  // namespace tidings
