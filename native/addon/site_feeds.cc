// Site's methods for listing feeds and changing their queues.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "feed/batch_plan.h"
#include "feed/replies.h"
#include "feed/requeue.h"

namespace tidings {

static void convert(const Napi::Value& value, ReceiptLine& line) {
  Fields(value).read("id", line.id).read("text", line.text).read("refused", line.refused);
}

void bindSiteFeeds(SiteMethods& methods) {
  methods.async("feeds", [](RunningSite& site) {
    return jsonObject([&site](Json& json) {
      json.objects("feeds", listFeeds(site.store, site.policy), [&json](const FeedStatus& feed) {
        json.field("site", feed.site).field("inSys", feed.inSys);
        json.field("queued", feed.counts.queued).field("queuedBytes", feed.counts.queuedBytes);
        json.field("sent", feed.counts.sent).field("dropped", feed.counts.dropped).key("oldest");
        feed.oldestMs ? json.value(*feed.oldestMs) : json.null();
      });
    });
  });
  methods.async("feedNames", [](RunningSite& site) {
    std::vector<std::string> names;
    site.store.readAhead([&names](const ReadView& view) {
      for (uint32_t id = 0; id < view.feedCount(); ++id) names.push_back(view.feed(id).name);
    });
    return jsonObject([&names](Json& json) { json.values("names", names); });
  });
  methods.async("noteReceipt", [](RunningSite& site, const std::string& feed, const std::vector<ReceiptLine>& lines) {
    noteReceipt(site.store, site.events.remarks, feed, lines);
  });
  methods.async("acknowledge", [](RunningSite& site, const std::string& feed, const std::string& cursor) {
    return acknowledge(site.store, feed, cursor);
  });
  methods.async("requeue", [](RunningSite& site, const std::string& feed, int64_t sinceMs, const std::string& groups) {
    return requeue(site.store, site.events.remarks, site.policy, feed, sinceMs, groups);
  });
  methods.async("sendAgain", [](RunningSite& site, const std::string& feed, const std::string& id) {
    return sendAgain(site.store, site.events.remarks, feed, id);
  });
  methods.async("dropQueue", [](RunningSite& site, const std::string& feed) { return dropQueue(site.store, feed); });
}

}  // namespace tidings
