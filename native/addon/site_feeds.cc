// Site's methods for listing feeds and changing their queues.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "feed/batch_plan.h"
#include "feed/requeue.h"

namespace tidings {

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
  methods.async("acknowledge", [](RunningSite& site, const std::string& feed, const std::string& cursor) {
    return acknowledge(site.store, feed, cursor);
  });
  methods.async("requeue", [](RunningSite& site, const std::string& feed, int64_t sinceMs, const std::string& groups) {
    return requeue(site.store, site.policy, feed, sinceMs, groups);
  });
  methods.async("sendAgain", [](RunningSite& site, const std::string& feed, const std::string& id) {
    return sendAgain(site.store, feed, id);
  });
  methods.async("dropQueue", [](RunningSite& site, const std::string& feed) { return dropQueue(site.store, feed); });
}

}  // namespace tidings
