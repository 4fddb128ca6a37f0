#include "catalog/checkpoint.h"

#include <algorithm>

#include "article/ascii.h"
#include "log/sealed_file.h"

namespace tidings {
namespace {

constexpr std::string_view kMagic = "TDNG-CKP";

std::string pagePath(const std::string& folder, uint64_t file) { return folder + "/history/" + numberedName(file); }

bool loadPage(FileSystem& disk, const std::string& folder, HistoryPage& page, uint64_t file) {
  const std::string path = pagePath(folder, file);
  if (!disk.exists(path)) return false;
  auto mapping = disk.map(path);
  const auto payload = unseal(HistoryPage::kMagic, mapping->bytes(), path);
  if (payload) page.adopt(std::move(mapping), *payload, file);
  return payload.has_value();
}

}  // namespace

std::optional<LoadedCheckpoint> Checkpoint::load(FileSystem& disk, const std::string& folder, Catalog& catalog) {
  const std::string path = folder + "/checkpoint";
  if (!disk.exists(path)) return LoadedCheckpoint{};
  const auto mapping = disk.map(path);
  const auto first = unseal(kMagic, mapping->bytes(), path);
  const auto second = unseal(kMagic, mapping->bytes().substr(mapping->bytes().size() / 2), path);
  if (!first && !second) return std::nullopt;
  ByteReader reader(first.value_or(second.value_or("")));
  LoadedCheckpoint loaded{reader.take<Position>(), !first || !second, {}};
  catalog.totals = reader.take<Totals>();
  catalog.defineGroups(Definitions::decode(reader.takeText()));
  for (uint32_t id = 0; id < catalog.groups.size(); ++id) catalog.groups[id].highestGone = reader.take<uint64_t>();
  catalog.feeds.decode(reader);
  catalog.earlyKeys.decode(reader);
  for (auto count = reader.take<uint32_t>(); count > 0; --count) catalog.report(std::string(reader.takeText()));
  for (auto count = reader.take<uint32_t>(); count > 0; --count)
    catalog.occupancy.tainted.insert(reader.take<uint32_t>());
  while (!reader.done()) {
    HistoryPage& page = catalog.history.pageOf(reader.take<uint64_t>());
    const auto file = reader.take<uint64_t>();
    page.summary = reader.takeText();
    if (!loadPage(disk, folder, page, file))
      loaded.damagedPages.push_back({page.first(), page.summary, pagePath(folder, file)});
  }
  return loaded;
}

Checkpoint::Checkpoint(FileSystem& disk, std::string folder) : disk_(disk), folder_(std::move(folder)) {
  for (const std::string& name : disk_.list(folder_ + "/history")) {
    if (const auto file = parseNumber(name)) oldFiles_.push_back(*file);
  }
}

void Checkpoint::capture(const Catalog& catalog, Position position) {
  ByteWriter writer;
  writer.add(position);
  writer.add(catalog.totals);
  writer.addText(catalog.groups.definitions().encode());
  for (uint32_t id = 0; id < catalog.groups.size(); ++id) writer.add(catalog.groups[id].highestGone);
  catalog.feeds.encode(writer);
  catalog.earlyKeys.encode(writer);
  writer.add(static_cast<uint32_t>(catalog.problems.size()));
  for (const std::string& problem : catalog.problems) writer.addText(problem);
  writer.add(static_cast<uint32_t>(catalog.occupancy.tainted.size()));
  for (const uint32_t segment : catalog.occupancy.tainted) writer.add(segment);
  uint64_t lastFile = oldFiles_.empty() ? 0 : *std::ranges::max_element(oldFiles_);
  for (const auto& [first, page] : catalog.history.pages()) {
    uint64_t file = page.file();
    if (file == 0) {
      std::string payload = page.encode();
      file = payload.empty() ? 0 : ++lastFile;
      changed_.push_back({first, page.changes(), file, std::move(payload), page.summarise(), nullptr});
    }
    if (file == 0) continue;
    namedFiles_.push_back(file);
    writer.add(first);
    writer.add(file);
    writer.addText(page.file() == 0 ? changed_.back().summary : page.summary);
  }
  manifest_ = std::move(writer.bytes);
}

void Checkpoint::write() {
  try {
    writePages();
  } catch (const TryLater&) {
    // The disk may be full, and no checkpoint names these files.
    for (const Page& page : changed_) disk_.remove(pagePath(folder_, page.file));
    throw;
  }
  replaceSealed(disk_, folder_, "checkpoint", kMagic, manifest_, 2);
}

void Checkpoint::writePages() {
  for (Page& page : changed_) {
    if (page.file == 0) continue;
    writeSealed(disk_, pagePath(folder_, page.file), HistoryPage::kMagic, page.payload);
    page.payload = std::string();
    page.mapping = disk_.map(pagePath(folder_, page.file));
  }
  if (!changed_.empty()) disk_.syncFolder(folder_ + "/history");
}

void Checkpoint::mapWrittenPages(Catalog& catalog) {
  for (Page& written : changed_) {
    HistoryPage& page = catalog.history.pageOf(written.first);
    if (page.changes() != written.changes) continue;
    if (written.file == 0) {
      catalog.history.pages().erase(written.first);
      continue;
    }
    const std::string_view payload = written.mapping->bytes().substr(sizeof(FileHead));
    page.adopt(std::move(written.mapping), payload, written.file);
    page.summary = std::move(written.summary);
  }
}

void Checkpoint::removeOldFiles() {
  std::ranges::sort(namedFiles_);
  for (const uint64_t file : oldFiles_) {
    if (!std::ranges::binary_search(namedFiles_, file)) disk_.remove(pagePath(folder_, file));
  }
}

}  // namespace tidings
