// A data folder that is not open: the class FolderLock, and checking, repairing and renewing its store.
#include "addon/binding.h"
#include "store/repair.h"
#include "store/space.h"

namespace tidings {

void bindDataFolder(Napi::Env env, Functions& functions) {
  const Methods<FileLock> onlyRelease(env, "FolderLock");
  functions.sync("tryLock",
                 [](const std::string& path) { return std::shared_ptr<FileLock>(posixFileSystem().tryLock(path)); });
  functions.sync("tryLockFolder", [](const std::string& path) {
    return std::shared_ptr<FileLock>(posixFileSystem().tryLockFolder(path));
  });
  functions.async("releaseReserve",
                  [](const std::string& folder) { Space::releaseIfShort(posixFileSystem(), folder); });
  functions.async("checkStore", [](const std::string& folder, bool snapshot) {
    return jsonObject([report = checkStore(posixFileSystem(), folder, snapshot)](Json& json) {
      json.field("segments", report.segments).field("records", report.records).field("bytes", report.bytes);
      json.field("entries", report.entries).field("articles", report.articles);
      json.key("store").object([&] {
        json.field("storeId", std::to_string(report.storeId)).field("nextSequence", report.nextSequence);
        json.field("sysRevision", report.sysRevision).field("activeRevision", report.activeRevision);
      });
      json.objects("flaws", report.flaws, [&json](const Flaw& flaw) {
        json.field("file", "store/" + flaw.file).field("cause", flaw.cause).field("id", flaw.id);
      });
    });
  });
  functions.async("isSegmentSound", [](const std::string& folder, uint32_t number) {
    return isSegmentSound(posixFileSystem(), folder, number);
  });
  functions.async("repairStore", [](const std::string& folder) {
    return jsonObject([done = repairStore(posixFileSystem(), folder)](Json& json) { json.values("done", done); });
  });
  functions.async("renewStore",
                  [](const std::string& folder, uint64_t gap) { renewStore(posixFileSystem(), folder, gap); });
}

}  // namespace tidings
