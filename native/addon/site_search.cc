// Site's methods for search and threads. server/core/search-queries.ts declares the other side.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "query/article_parts.h"
#include "query/live_links.h"
#include "query/shown_articles.h"
#include "system/freed_memory.h"

namespace tidings {

static void convert(const Napi::Value& value, PartsWanted& wanted) {
  Fields(value).read("charsetRules", wanted.charsetRules).read("bodyBytes", wanted.bodyBytes);
}

namespace {

// From the bytes of a Float64Array.
std::vector<uint64_t> sequencesInDoubles(std::string_view bytes) {
  std::vector<uint64_t> sequences;
  for (; bytes.size() >= sizeof(double); bytes.remove_prefix(sizeof(double))) {
    const auto number = load<double>(bytes.data());
    sequences.push_back(number >= 0 && number < 0x1p53 ? static_cast<uint64_t>(number) : 0);
  }
  return sequences;
}

// The list follows the text as JSON, so that the event loop can pass both to a thread without reading either.
// If they fit `room`, they are put there, and `bytes` is empty.
WithBytes packedParts(PartsPage page, std::span<char> room = {}) {
  const Json list = jsonObject([&page](Json& json) {
    json.objects("articles", page.articles, [&json](const ArticleParts& one) {
      json.field("sequence", one.sequence).field("date", one.date).field("id", one.id);
      json.field("idHash", one.idHash).values("references", one.references);
      json.values("groupIds", one.groupIds).values("groups", one.groups);
      json.field("charsetRule", one.charsetRule).values("lengths", one.lengths);
    });
  });
  const size_t length = page.text.size() + list.text.size();
  Json about = jsonObject(
      [&](Json& json) { json.field("listAt", page.text.size()).field("length", length).field("next", page.next); });
  if (length > room.size()) return {std::move(about), "bytes", std::move(page.text) + list.text};
  std::ranges::copy(list.text, std::ranges::copy(page.text, room.begin()).out);
  return {std::move(about), "bytes", {}};
}

void bindIndexing(SiteMethods& methods) {
  methods.async("indexingState", [](RunningSite& site) {
    const Totals totals = site.store.readAhead([](const ReadView& view) { return view.totals(); });
    const Room room = site.store.room();
    // Under a cap, the log's room says nothing of the disk's. Otherwise the index must not bring on an early expire.
    const uint64_t ofDisk = room.freeBytes - std::min(room.freeBytes, site.store.budget().minFreeBytes);
    const uint64_t ofLog = room.shortfall > 0 ? 0 : static_cast<uint64_t>(std::max<int64_t>(room.bytes, 0));
    return jsonObject([&, &identity = site.store.identity()](Json& json) {
      json.field("store", std::to_string(identity.publicId()) + "." + std::to_string(identity.epoch));
      json.field("nextSequence", totals.nextSequence).field("linksGone", totals.linksGone);
      json.field("spareBytes", room.capped ? ofDisk : ofLog);
    });
  });
  methods.async("followParts",
                [](RunningSite& site, uint64_t from, uint64_t to, const PartsWanted& wanted, std::span<char> room) {
                  PartsPage page = followParts(site.store, from, to, wanted);
                  const bool isLarge = page.text.size() > room.size() / 16;
                  WithBytes packed = packedParts(std::move(page), room);
                  if (isLarge) FreedMemory().giveBack();  // or each worker that ever read a page would keep one
                  return packed;
                });
  methods.async("countLiveLinks", [](RunningSite& site, uint64_t to, InRange<1024, 65536> blockSize) {
    return jsonObject([counts = countLiveLinks(site.store, to, blockSize.value)](Json& json) {
      json.objects("blocks", counts,
                   [&json](const auto& one) { json.field("block", one.first).field("links", one.second); });
    });
  });
  methods.async("listLiveLinks", [](RunningSite& site, uint64_t from, InRange<0, 65536> count) {
    return jsonObject([articles = listLiveLinks(site.store, from, from + count.value)](Json& json) {
      json.objects("articles", articles,
                   [&json](const auto& one) { json.field("sequence", one.first).values("groupIds", one.second); });
    });
  });
}

}  // namespace

void bindSiteSearch(SiteMethods& methods) {
  using Text = const std::string&;
  bindIndexing(methods);
  methods.async("sequenceOf", [](RunningSite& site, Text id) { return findArticle(site.store, id).value_or(0); });
  methods.async("groupIdOf", [](RunningSite& site, Text name, GrantHandle grant) {
    const auto id = site.store.readAhead([&name](const ReadView& view) { return view.groups().findActive(name); });
    if (!id || !grant->allows(name)) return jsonNull();
    return jsonObject([&](Json& json) { json.field("id", *id).field("judgesEach", grant->judgesEachArticleIn(name)); });
  });
  methods.async("findShown", [](RunningSite& site, Text sequences, GrantHandle grant, Text patterns,
                                const std::optional<uint32_t>& group) {
    return findShown(site.store, sequencesInDoubles(sequences), {*grant, requirePatterns(patterns), group});
  });
  methods.async("coveringNames", [](RunningSite& site, GrantHandle grant, Text patterns, InRange<1, 1000> most) {
    const auto names = coveringNames(site.store, {*grant, requirePatterns(patterns), std::nullopt}, most.value);
    return jsonObject([&names](Json& json) {
      if (names) json.values("names", *names);
    });
  });
  methods.async("readParts", [](RunningSite& site, Text sequences, GrantHandle grant, const PartsWanted& wanted) {
    return packedParts(readParts(site.store, sequencesInDoubles(sequences), *grant, wanted));
  });
}

}  // namespace tidings
