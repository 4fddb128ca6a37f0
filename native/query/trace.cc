#include "query/trace.h"

#include <algorithm>

#include "article/cancel_lock.h"
#include "site/naming.h"
#include "site/stored_routing.h"
#include "store/article_reader.h"

namespace tidings {
namespace {

constexpr size_t kRefusalsShown = 20;
constexpr size_t kRemarksShown = 2000;

const ArticleRecord* readById(Store& store, ArticleReader& reader, const Hash128& hash) {
  return reader.read(store.read([&hash](const ReadView& view) {
    const Found found = view.find(hash);
    return found ? found.sequence() : 0;
  }));
}

std::optional<Acceptance> recall(const ReadView& view, const Hash128& hash) {
  const Found found = view.find(hash);
  if (!found) return std::nullopt;
  Acceptance acceptance;
  acceptance.sequence = found.sequence();
  acceptance.state = found->state;
  acceptance.arrivalMs = int64_t{found->arrival} * 1000;
  acceptance.size = found->size;
  acceptance.links = linkNames(view, found.links());
  for (size_t i = 0; i < acceptance.links.size(); ++i) {
    if (found.links()[i].gone()) acceptance.goneLinks.push_back(acceptance.links[i]);
  }
  forEachBit(found.sites(), [&](uint32_t site) {
    const bool unsent = testBit(found.unsent(), site);
    const bool emptied = !unsent && view.feed(site).dropped.contains(found.sequence());
    std::string_view delivery = unsent || emptied ? "dropped" : "sent";
    if (view.isQueued(site, found)) delivery = "queued";
    acceptance.sites.push_back({view.feed(site).name, delivery, 0, {}, emptied});
  });
  return acceptance;
}

// Feeds are known by today's names. One that has been renamed since is told by being left over on both sides.
void addDeliveries(std::vector<SiteTrace>& decided, std::vector<SiteTrace> delivered) {
  const auto pairUp = [&](auto fits) {
    std::erase_if(delivered, [&](const SiteTrace& feed) {
      const auto site = std::ranges::find_if(
          decided, [&](const SiteTrace& one) { return one.delivery == "not-queued" && fits(one, feed); });
      if (site == decided.end()) return false;
      site->site = feed.site;
      site->delivery = feed.delivery;
      site->emptied = feed.emptied;
      return true;
    });
  };
  pairUp([](const SiteTrace& a, const SiteTrace& b) { return equalsIgnoringCase(a.site, b.site); });
  pairUp([](const SiteTrace& a, const SiteTrace& /*b*/) { return a.decision.queued; });
  decided.insert(decided.end(), delivered.begin(), delivered.end());
}

void explainRouting(Acceptance& acceptance, const ArticleRecord& record, std::string_view sysText) {
  const StoredRouting stored(record);
  Diagnostics ignored(sysText);
  const Sys sys = parseSys(sysText, stored.siteName, kUnlimited, ignored);
  std::vector<SiteTrace> sites = decisions(sys, stored.headers.groups(), stored.routing);
  for (SiteTrace& site : sites) {
    if ((record.head.flags & ArticleHead::kImported) != 0)
      site.decision = {false, "import", "", "an import feeds nothing on"};
  }
  addDeliveries(sites, std::move(acceptance.sites));
  // The record does not say which hierarchies were private, but nothing else overrules sys.
  for (SiteTrace& site : sites) {
    if (site.decision.queued && site.delivery == "not-queued")
      site.decision = {false, "private", "", "its hierarchy was private, and this entry did not name it"};
  }
  acceptance.sites = std::move(sites);
  acceptance.head = record.head;
  acceptance.arrivalMs = record.head.arrivalMs;
  acceptance.source = record.source;
  acceptance.peer = record.peer;
  acceptance.note = Extras::decode(record.extras).note;
  acceptance.cancels = (record.head.flags & ArticleHead::kImported) == 0 && !targetOf(stored.headers).empty();
  acceptance.path = stored.routing.path;
}

}  // namespace

std::vector<SiteTrace> decisions(const Sys& sys, std::span<const std::string_view> groups, const Routing& routing) {
  std::vector<SiteTrace> sites;
  NameMap names;
  for (const SysEntry& entry : sys.entries) {
    SiteTrace site{entry.name, "not-queued", entry.line, explain(entry, groups, routing, sys.closed)};
    const uint32_t number = names.add(lowered(entry.name));
    if (number == sites.size()) {
      sites.push_back(std::move(site));
    } else if (site.decision.queued && !sites[number].decision.queued) {
      sites[number] = std::move(site);
    }
  }
  return sites;
}

std::optional<uint32_t> routingRevision(Store& store, std::string_view id) {
  ArticleReader reader(store);
  const ArticleRecord* record = readById(store, reader, store.hashOf(id));
  return record == nullptr ? std::nullopt : std::optional(record->head.sysRevision);
}

Trace trace(Store& store, Events& events, std::string_view id, std::string_view sysText) {
  const Hash128 hash = store.hashOf(id);
  ArticleReader reader(store);
  const ArticleRecord* record = readById(store, reader, hash);
  Trace result;
  result.refusals = events.refusals.find(hash, kRefusalsShown);
  result.acceptance = store.read([&hash](const ReadView& view) { return recall(view, hash); });
  if (result.acceptance) result.remarks = events.remarks.find(hash, kRemarksShown);
  if (result.acceptance && record != nullptr) explainRouting(*result.acceptance, *record, sysText);
  return result;
}

}  // namespace tidings
