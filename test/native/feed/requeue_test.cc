#include "feed/requeue.h"

#include <gtest/gtest.h>

#include "query/trace.h"
#include "support/scratch_site.h"

namespace tidings {
namespace {

std::string deliveryOf(ScratchSite& site, uint64_t number) {
  return std::string(site.trace(idOf(number), "").acceptance.value_or(Acceptance{}).sites.at(0).delivery);
}

TEST(Requeue, GivesANewNeighbourTheOlderArticlesThatSysAllows) {
  ScratchSite site;
  site.offer(article(1, "a.g"));
  site.setDay(2);
  site.upload(batchOf(
      {article(2, "a.g"), article(3, "b.g"), replaced(article(4, "a.g"), "hop.example", "north"), article(5, "a.h")}));
  site.setSys("north:a/all");
  EXPECT_EQ(requeue(site.store(), site.running().events.remarks, site.policy(), "north",
                    ScratchSite::kStart + kMsPerDay, "all,!a.h"),
            1);
  site.crash();
  EXPECT_EQ(site.pull("north").first, framed(site.fetch(2)));
  EXPECT_EQ(requeue(site.store(), site.running().events.remarks, site.policy(), "north", 0, "all"), 2);
  EXPECT_EQ(requeue(site.store(), site.running().events.remarks, site.policy(), "south", 0, "all"), std::nullopt);
}

TEST(Requeue, ACursorFromBeforeItSettlesNothing) {
  ScratchSite site;
  site.setSys("north:a/all");
  site.upload(batchOf({article(1, "a.g"), article(2, "b.g"), article(3, "a.g")}));
  const std::string cursor = site.pull("north").second;
  EXPECT_EQ(sendAgain(site.store(), site.running().events.remarks, "north", idOf(2)), 1);
  EXPECT_EQ(acknowledge(site.store(), "north", cursor), 0);
  EXPECT_EQ(acknowledge(site.store(), "north", site.pull("north").second), 3);
}

// What each article's delivery should be.
void actOnQueue(ScratchSite& site, std::map<uint64_t, std::string>& model, uint64_t number, std::mt19937& random) {
  const auto choice = random() % 12;
  if (choice < 5 || number == 1) {
    const bool wanted = choice % 2 == 0;
    site.offer(article(model.size() + 1, wanted ? "a.g" : "b.g"));
    model.emplace(model.size() + 1, wanted ? "queued" : "");
  } else if (choice < 8) {
    const uint64_t chosen = 1 + (random() % model.size());
    sendAgain(site.store(), site.running().events.remarks, "north", idOf(chosen));
    model[chosen] = "queued";
  } else if (choice < 10) {
    const auto [batch, cursor] = site.pull("north", 600);
    if (!cursor.empty()) acknowledge(site.store(), "north", cursor);
    for (auto& [n, delivery] : model) delivery = mentions(batch, idOf(n)) ? "sent" : delivery;
  } else if (choice == 10) {
    dropQueue(site.store(), "north");
    for (auto& [n, delivery] : model) delivery = delivery == "queued" ? "dropped" : delivery;
  } else {
    random() % 2 == 0 ? site.crash() : site.closeCleanly();
  }
}

TEST(RequeueProperty, QueueAndTraceAgreeWithAPlainModel) {
  for (unsigned seed = 0; seed < 20 && !HasFailure(); ++seed) {
    std::mt19937 random(seed);
    ScratchSite site;
    site.setSys("north:a/all");
    std::map<uint64_t, std::string> model;
    for (uint64_t step = 1; step <= 60 && !HasFailure(); ++step) {
      actOnQueue(site, model, step, random);
      std::string queue;
      for (const auto& [n, delivery] : model) queue += delivery == "queued" ? framed(site.fetch(n)) : "";
      EXPECT_EQ(site.pull("north").first, queue) << "seed " << seed;
      EXPECT_EQ(site.feed("north").queued,
                std::ranges::count_if(model, [](const auto& one) { return one.second == "queued"; }));
    }
    for (const auto& [n, delivery] : model)
      EXPECT_EQ(delivery.empty() ? "" : deliveryOf(site, n), delivery) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tidings
