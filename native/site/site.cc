#include "site/site.h"

#include "article/message_id.h"

namespace tidings {

Relay::Relay(FileSystem& fileSystem, RelayOptions settings)
    : disk(fileSystem),
      options(std::move(settings)),
      store(disk, options.folder, options.store),
      refusals(disk, options.folder + "/refusals", options.refusalFileBytes),
      remarks(disk, options.folder + "/remarks", options.refusalFileBytes) {
  policy.sys = std::make_shared<Sys>();
  policy.router = std::make_unique<Router>(*policy.sys, std::vector<uint32_t>());
  addRequiredGroups();
  if (!options.spoolTree.empty()) tree = std::make_unique<SpoolTree>(store, disk, options.spoolTree);
}

void Relay::close() {
  closing = true;
  if (tree) tree->stop();
  const std::scoped_lock idle(expiring);
  store.close();
  try {
    if (tree) tree->saveMark();
  } catch (const TryLater&) {  // NOLINT(bugprone-empty-catch): the next start goes on from the mark before
  }
}

void Relay::addRequiredGroups() {
  Store::Access catalog(store);
  for (const char* name : {"control", "junk"}) {
    if (catalog->groups.findActive(name)) continue;
    const uint32_t id = catalog->groups.idOf(name).value_or(catalog->groups.size());
    catalog.defineGroups({catalog->groups.revision, {{id, name, "y", 0}}});
  }
  policy.addMissingRows(catalog->groups);
}

Conduct Relay::conduct() {
  const std::scoped_lock lock(conductChange_);
  return conduct_;
}

void Relay::setConduct(Conduct conduct) {
  const std::scoped_lock lock(conductChange_);
  conduct_ = std::move(conduct);
}

Hash128 Relay::hashOf(std::string_view messageId) const { return hashMessageId(store.identity().key, messageId); }

}  // namespace tidings
