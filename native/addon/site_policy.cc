// Site's methods for checking, applying, trying and reading back the policy.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "policy/moderators.h"
#include "query/article_trial.h"
#include "query/filter_trial.h"
#include "query/named_revisions.h"
#include "query/policy_preview.h"

namespace tidings {
namespace {

void writeSample(Json& json, std::string_view name, const Sample& sample) {
  json.key(name).object([&] { json.field("count", sample.count).values("names", sample.names); });
}

void writeDiagnostics(Json& json, const std::vector<Diagnostic>& errors, const std::vector<Diagnostic>& warnings) {
  const auto write = [&json](const Diagnostic& one) {
    json.field("line", one.line).field("column", one.column).field("message", one.message);
  };
  json.objects("errors", errors, write).objects("warnings", warnings, write);
}

Json jsonOf(const Review& review, PolicyFile file) {
  return jsonObject([&](Json& json) {
    writeDiagnostics(json, review.errors, review.warnings);
    json.key("effect").object([&] {
      if (file != PolicyFile::newsgroups && file != PolicyFile::moderators)
        json.key("loses").object([&] { writeLosses(json, review.loses); });
      if (file == PolicyFile::sys) {
        json.objects("sites", review.sites, [&json](const SiteEffect& effect) {
          json.field("site", effect.site).field("change", effect.change);
          writeSample(json, "gains", effect.gains);
          writeSample(json, "losses", effect.losses);
          if (effect.articlesGained > 0) json.field("articlesGained", effect.articlesGained);
          if (effect.articlesLost > 0) json.field("articlesLost", effect.articlesLost);
          if (effect.termsChanged) json.field("termsChanged", true);
        });
        writeSample(json, "newlyAccepted", review.newlyAccepted);
        writeSample(json, "newlyRefused", review.newlyRefused);
        json.field("articlesTried", review.articlesTried);
      } else if (file == PolicyFile::active) {
        writeSample(json, "added", review.added);
        writeSample(json, "removed", review.removed);
        writeSample(json, "changed", review.changed);
      } else if (file == PolicyFile::newsgroups) {
        json.field("described", review.described);
      } else if (file == PolicyFile::moderators) {
        writeSample(json, "mailed", review.mailed);
        writeSample(json, "local", review.local);
        writeSample(json, "withoutModerator", review.withoutModerator);
      }
    });
  });
}

void bindPolicyFiles(SiteMethods& methods) {
  using Text = const std::string&;
  methods.async("checkSys", [](RunningSite& site, Text text, Text name) {
    return jsonOf(site.policy.reviewSys(text, name), PolicyFile::sys);
  });
  methods.async("checkActive", [](RunningSite& site, Text text) {
    Review review = site.policy.reviewActive(text);
    ExpireRequest proposal;
    proposal.groupChanges = std::move(review.groupChanges);
    if (!proposal.groupChanges.empty()) review.loses = site.expirer.lossesFrom(std::move(proposal));
    return jsonOf(review, PolicyFile::active);
  });
  methods.async("checkExplist", [](RunningSite& site, Text text) {
    Review review = site.policy.reviewExplist(text);
    ExpireRequest proposal;
    proposal.explist = text;
    proposal.unattended = true;  // such a run cannot make room by taking the groups that are in their grace
    if (review.errors.empty()) review.loses = site.expirer.lossesFrom(std::move(proposal));
    return jsonOf(review, PolicyFile::explist);
  });
  methods.async("checkNewsgroups", [](RunningSite& /*site*/, Text text) {
    return jsonOf(Policy::reviewNewsgroups(text), PolicyFile::newsgroups);
  });
  methods.async("checkModerators", [](RunningSite& site, Text text) {
    return jsonOf(site.policy.reviewModerators(text), PolicyFile::moderators);
  });
  methods.async("listModerators", [](RunningSite& site, Text text, GrantHandle grant) {
    std::vector<std::string> groups = site.policy.moderatedGroups();
    std::erase_if(groups, [&grant](const std::string& group) { return !grant->allows(group); });
    const Moderators moderators(text, site.policy.privateHierarchies());
    return jsonObject([&](Json& json) { json.values("lines", moderators.listing(groups, grant->limited())); });
  });
  methods.async("applySys",
                [](RunningSite& site, Text text, uint32_t revision) { site.policy.applySys(text, revision); });
  methods.async("applyActive", [](RunningSite& site, Text text, uint32_t revision, Text basis) {
    site.policy.applyActive(text, revision, basis);
  });
  methods.async("applyExplist", [](RunningSite& site, Text text) { site.policy.applyExplist(text); });
  methods.async("readActive", [](RunningSite& site, Text saved) {
    LiveActive live = site.policy.liveActive(saved);
    return WithBytes{jsonObject([&live](Json& json) { json.field("tag", std::to_string(live.tag)); }), "text",
                     std::move(live.text)};
  });
  methods.async("outline", [](RunningSite& site, PolicyFile file, Text text) {
    return jsonObject([outline = site.policy.outline(file, text)](Json& json) {
      writeDiagnostics(json, outline.errors, outline.warnings);
      json.objects("entries", outline.entries, [&json](const Typed& entry) {
        json.field("line", entry.line).field("lastLine", entry.lastLine).values("fields", entry.fields);
      });
    });
  });
}

}  // namespace

static void convert(const Napi::Value& value, PolicyFile& file) {
  convertName(value, file, {"sys", "active", "explist", "newsgroups", "moderators"});
}

void bindSitePolicy(SiteMethods& methods) {
  bindPolicyFiles(methods);
  methods.async("oldestSysRevision", [](RunningSite& site) { return oldestSysRevision(site.store); });
  methods.async("testPolicy", [](RunningSite& site, const std::string& input, const std::string& sys) {
    return jsonObject([test = testPolicy(site.store, site.settings, site.policy, site.intake, input, sys)](Json& json) {
      json.field("wanted", test.wanted).field("reason", test.reason);
      json.field("verdict", nameOf(test.verdict)).field("detail", test.detail);
      json.values("filedIn", test.filedIn).values("supplied", test.supplied);
      json.objects("groups", test.groups, [&json](const PolicyTest::OfGroup& group) {
        json.field("name", group.name).field("flag", group.flag);
        json.field("explistLine", group.explistLine).field("explistText", group.explistText);
      });
      json.objects("sites", test.sites, [&json](const SiteTrace& feed) {
        writeDecision(json.field("site", feed.site).field("queued", feed.decision.queued), feed);
      });
    });
  });
  methods.async("routingMap", [](RunningSite& site, const std::string& under, InRange<1, 1000> limit) {
    return jsonObject([map = mapRouting(site.store, site.policy, under, limit.value)](Json& json) {
      json.values("sites", map.sites).field("hierarchies", map.hierarchies);
      json.objects("rows", map.rows, [&json](const RoutingMap::Row& row) {
        json.field("name", row.name).field("groups", row.groups).field("deeper", row.deeper);
        json.field("accepted", row.accepted).values("fed", row.fed);
      });
    });
  });
  methods.async("tryFilter", [](RunningSite& site, const FilterRule& rule, InRange<0, 100'000> count) {
    return jsonObject([trial = tryFilter(site.store, rule, count.value)](Json& json) {
      json.field("tried", trial.tried).field("hits", trial.hits);
      json.objects("first", trial.first, [&json](const FilterTrial::Hit& hit) {
        json.field("id", hit.id).field("subject", hit.subject).field("detail", hit.complaint);
      });
    });
  });
  methods.async("collectFilterHits", [](RunningSite& site) {
    return jsonObject([hits = site.intake.filterHits().collect()](Json& json) {
      json.objects("filters", hits,
                   [&json](const auto& one) { json.field("name", one.first).field("hits", one.second); });
    });
  });
}

}  // namespace tidings
