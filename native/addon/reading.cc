// Articles, traces, the policy tester and the news log.
#include "addon/binding.h"
#include "query/lookup.h"
#include "query/news_log.h"
#include "query/policy_preview.h"

namespace tidings {
namespace {

// A Buffer, or the string "unknown" or "gone".
Answer answerOf(Fetched fetched) {
  if (fetched.status == Fetched::Status::found) return std::move(fetched.bytes);
  return [word = fetched.status == Fetched::Status::gone ? "gone" : "unknown"](Napi::Env env) -> Napi::Value {
    return Napi::String::New(env, word);
  };
}

Napi::Value articleById(Call call) {
  return withRelay(call, [id = textOf(call[1])](Relay& relay) { return answerOf(fetchArticle(relay, id)); });
}

Napi::Value articleByNumber(Call call) {
  return withRelay(call, [name = textOf(call[1]), number = numberOf(call[2])](Relay& relay) {
    return answerOf(fetchArticle(relay, name, number));
  });
}

Napi::Value revisionThatRouted(Call call) {
  return withRelay(call, [id = textOf(call[1])](Relay& relay) {
    const std::optional<uint32_t> revision = routingRevision(relay, id);
    return revision ? Json().value(*revision) : jsonNull();
  });
}

void writeDecision(Json& json, const SiteTrace& site) {
  json.field("line", site.line).field("test", site.decision.test);
  json.field("rule", site.decision.rule).field("reason", site.decision.reason);
}

void writeAcceptance(Json& json, const Acceptance& acceptance) {
  json.field("state", nameOf(acceptance.state)).field("time", acceptance.arrivalMs).field("bytes", acceptance.size);
  json.values("links", acceptance.links).values("goneLinks", acceptance.goneLinks);
  json.objects("sites", acceptance.sites, [&json](const SiteTrace& site) {
    json.field("site", site.site).field("delivery", site.delivery);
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
  json.field("junked", (head.flags & ArticleHead::kJunked) != 0);
}

Napi::Value traceArticle(Call call) {
  return withRelay(call, [id = textOf(call[1]), sys = textOf(call[2])](Relay& relay) {
    return jsonObject([found = trace(relay, id, sys)](Json& json) {
      if (found.acceptance) json.key("acceptance").object([&] { writeAcceptance(json, *found.acceptance); });
      json.objects("remarks", found.remarks, [&json](const Refusal& remark) {
        json.field("time", remark.occasion.timeMs).field("source", remark.occasion.source).field("text", remark.detail);
      });
      json.objects("refusals", found.refusals, [&json](const Refusal& refusal) {
        json.field("verdict", nameOf(refusal.verdict)).field("detail", refusal.detail);
        writeOccasion(json, refusal.occasion);
      });
    });
  });
}

Napi::Value tryPolicy(Call call) {
  return withRelay(call, [input = textOf(call[1]), sys = textOf(call[2])](Relay& relay) {
    return jsonObject([test = testPolicy(relay, input, sys)](Json& json) {
      json.field("wanted", test.wanted).field("reason", test.reason);
      json.objects("groups", test.groups, [&json](const PolicyTest::OfGroup& group) {
        json.field("name", group.name).field("flag", group.flag);
        json.field("explistLine", group.explistLine).field("explistText", group.explistText);
      });
      json.objects("sites", test.sites, [&json](const SiteTrace& site) {
        writeDecision(json.field("site", site.site).field("queued", site.decision.queued), site);
      });
    });
  });
}

Json jsonOf(const LogPage& page) {
  return jsonObject([&page](Json& json) {
    json.objects("lines", page.lines, [&json](const LogLine& line) {
      json.field("id", line.id).field("verdict", nameOf(line.verdict)).field("detail", line.detail);
      json.values("links", line.links).values("sites", line.sites);
      writeOccasion(json, line.occasion);
    });
    json.field("next", std::to_string(page.next.sequence) + "." + std::to_string(page.next.serial));
    json.field("more", page.more);
  });
}

Napi::Value logFrom(Call call) {
  return withRelay(call, [from = LogPlace{numberOf(call[1]), numberOf(call[2])},
                          limit = numberOf(call[3])](Relay& relay) { return jsonOf(readLog(relay, from, limit)); });
}

Napi::Value logTail(Call call) {
  return withRelay(call, [count = numberOf(call[1])](Relay& relay) { return jsonOf(readLogTail(relay, count)); });
}

}  // namespace

void bindReading(Napi::Object exports) {
  bind(exports, "articleById", articleById);
  bind(exports, "articleByNumber", articleByNumber);
  bind(exports, "routingRevision", revisionThatRouted);
  bind(exports, "trace", traceArticle);
  bind(exports, "testPolicy", tryPolicy);
  bind(exports, "logFrom", logFrom);
  bind(exports, "logTail", logTail);
}

}  // namespace tidings
