// Site's methods for articles, traces, the news log and control messages, and the class LongArticle.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "article/xref.h"
#include "intake/cancel_list.h"
#include "policy/grant.h"
#include "query/group_controls.h"
#include "query/news_log.h"
#include "query/trace.h"
#include "store/article_stream.h"

namespace tidings {
namespace {

struct LongArticle {
  LongArticle(RunningSite& owner, uint64_t sequence) : site(owner.shared_from_this()), stream(site->store, sequence) {
    if (!stream.found()) return;
    start = stream.read(0);
    storedStart = start.size();
    renameXref(start, owner.settings.live().site);
  }

  [[nodiscard]] uint64_t size() const { return stream.size() - storedStart + start.size(); }
  std::string read(uint64_t offset) {
    return offset < start.size() ? start.substr(offset) : std::string(stream.read(offset - start.size() + storedStart));
  }

  std::shared_ptr<RunningSite> site;
  ArticleStream stream;
  std::string start;  // its first piece, as readers see it
  size_t storedStart = 0;
};

// A Buffer, a LongArticle, or the string "unknown" or "gone".
Answer articleOrCode(RunningSite& site, std::optional<uint64_t> sequence) {
  if (!sequence) return answerOf(Json().value("unknown"));
  const auto article = std::make_shared<LongArticle>(site, *sequence);
  if (!article->stream.found()) return answerOf(Json().value("gone"));
  if (article->stream.size() > ArticleStream::kPieceBytes) return answerOf(article);
  return answerOf(std::move(article->start));
}

// For a reader with limits. That an article has gone would tell them that it was here.
Answer articleIfShown(RunningSite& site, Fetched fetched, const Grant& grant) {
  if (fetched.status != Fetched::Status::found || !grant.shows(fetched.bytes)) return answerOf(Json().value("unknown"));
  grant.hideLinks(fetched.bytes);
  renameXref(fetched.bytes, site.settings.live().site);
  return answerOf(std::move(fetched.bytes));
}

void writeContext(Json& json, const EventContext& context) {
  json.field("time", context.timeMs).field("source", context.source).field("run", context.run);
  json.field("sysRevision", context.sysRevision).field("activeRevision", context.activeRevision);
}

void writeAcceptance(Json& json, const Acceptance& acceptance) {
  json.field("state", nameOf(acceptance.state)).field("time", acceptance.arrivalMs).field("bytes", acceptance.size);
  json.field("sequence", acceptance.sequence)
      .values("links", acceptance.links)
      .values("goneLinks", acceptance.goneLinks);
  json.objects("sites", acceptance.sites, [&json](const SiteTrace& site) {
    json.field("site", site.site).field("delivery", site.delivery).field("emptied", site.emptied);
    if (site.line != 0) writeDecision(json, site);
  });
  if (!acceptance.head) return;
  const ArticleHead& head = *acceptance.head;
  json.field("source", acceptance.source).field("run", head.run).field("path", acceptance.path);
  json.field("sysRevision", head.sysRevision).field("activeRevision", head.activeRevision);
  json.field("salvaged", (head.flags & ArticleHead::kSalvaged) != 0);
  json.field("control", (head.flags & ArticleHead::kControl) != 0);
  json.field("imported", (head.flags & ArticleHead::kImported) != 0).field("note", acceptance.note);
  json.field("groupControl", (head.flags & ArticleHead::kGroupControl) != 0);
  json.field("junked", (head.flags & ArticleHead::kJunked) != 0).field("cancels", acceptance.cancels);
}

Json jsonOf(const Trace& found) {
  return jsonObject([&found](Json& json) {
    if (found.acceptance) json.key("acceptance").object([&] { writeAcceptance(json, *found.acceptance); });
    json.objects("remarks", found.remarks, [&json](const Event& remark) {
      json.field("time", remark.context.timeMs).field("source", remark.context.source).field("text", remark.detail);
    });
    json.objects("refusals", found.refusals, [&json](const Event& refusal) {
      json.field("verdict", nameOf(refusal.verdict)).field("detail", refusal.detail);
      writeContext(json, refusal.context);
    });
  });
}

Json jsonOf(const LogPage& page) {
  return jsonObject([&page](Json& json) {
    json.objects("lines", page.lines, [&json](const LogLine& line) {
      json.field("id", line.id).field("verdict", nameOf(line.verdict)).field("detail", line.detail);
      json.values("links", line.links).values("sites", line.sites);
      writeContext(json, line.context);
    });
    json.field("next", std::to_string(page.next.sequence) + "." + std::to_string(page.next.serial));
    json.field("more", page.more);
  });
}

Answer withMessages(GroupControls found) {
  return [found = std::move(found)](Napi::Env env) {
    const Napi::Array messages = Napi::Array::New(env);
    for (const GroupControls::Message& one : found.messages) {
      Json fields =
          jsonObject([&one](Json& json) { json.field("sequence", one.sequence).field("source", one.source); });
      messages.Set(messages.Length(), answerOf(WithBytes{std::move(fields), "article", one.article})(env));
    }
    Napi::Object page = Napi::Object::New(env);
    page.Set("messages", messages);
    page.Set("next", static_cast<double>(found.next));
    page.Set("more", found.more);
    return page;
  };
}

}  // namespace

void bindLongArticle(Napi::Env env) {
  Methods<LongArticle> methods(env, "LongArticle");
  methods.sync("size", [](LongArticle& article) { return article.size(); });
  methods.async("read", [](LongArticle& article, uint64_t offset) { return article.read(offset); });
}

void bindSiteArticles(SiteMethods& methods) {
  using MaybeGrant = const std::optional<std::shared_ptr<Grant>>&;
  methods.async("articleById", [](RunningSite& site, const std::string& id, MaybeGrant grant) {
    if (grant && (*grant)->limited()) return articleIfShown(site, fetchArticle(site.store, id), **grant);
    return articleOrCode(site, findArticle(site.store, id));
  });
  methods.async("articleByNumber", [](RunningSite& site, const std::string& group, uint64_t number, GrantHandle grant) {
    if (!grant->limited()) return articleOrCode(site, findArticle(site.store, group, number));
    return articleIfShown(site, grant->allows(group) ? fetchArticle(site.store, group, number) : Fetched{}, *grant);
  });
  methods.async("routingRevision",
                [](RunningSite& site, const std::string& id) { return routingRevision(site.store, id); });
  methods.async("trace", [](RunningSite& site, const std::string& id, const std::string& sys) {
    Trace found = trace(site.store, site.events, id, sys);
    const auto seen = site.store.readAhead([&](const ReadView& view) { return site.intake.seenByInn(view, id); });
    if (seen && !found.acceptance && found.refusals.empty()) {
      const EventContext context{.timeMs = *seen * 1000, .source = "INN's history"};
      found.refusals.push_back({0, 0, Verdict::duplicate, id, std::string(kSeenByInn), context});
    }
    return jsonOf(found);
  });
  methods.async("logFrom", [](RunningSite& site, uint64_t sequence, uint64_t serial, InRange<1, 5000> limit) {
    return jsonOf(NewsLog(site.store, site.policy, site.events.refusals).read({sequence, serial}, limit.value));
  });
  methods.async("logTail", [](RunningSite& site, InRange<0, 5000> count) {
    return jsonOf(NewsLog(site.store, site.policy, site.events.refusals).tail(count.value));
  });
  methods.async("groupControls",
                [](RunningSite& site, uint64_t from) { return withMessages(findGroupControls(site.store, from)); });
  using Texts = const std::vector<std::string>&;
  methods.async("notices", [](RunningSite& site, uint64_t from, Texts groups) {
    return withMessages(findNotices(site.store, from, groups));
  });
  methods.async("cancelListed", [](RunningSite& site, Texts ids, const std::string& cause, bool dryRun) {
    const CancelCounts counts = cancelListed(site.store, site.settings, site.events.remarks, {ids, cause, dryRun});
    return jsonObject([&counts](Json& json) {
      json.field("removed", counts.removed).field("blocked", counts.blocked).field("gone", counts.gone);
    });
  });
}

}  // namespace tidings
