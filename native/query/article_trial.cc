#include "query/article_trial.h"

#include "intake/article_batcher.h"
#include "policy/grant.h"
#include "site/stored_routing.h"

namespace tidings {
namespace {

constexpr std::string_view kStandInDate = "1 Jan 2000 00:00 GMT";  // the trial reads it as now
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kStandIns = {
    {{"Path", "not-for-mail"},
     {"From", "tester@tester.invalid"},
     {"Subject", "a test"},
     {"Message-ID", "<a-test@tester.invalid>"},
     {"Date", kStandInDate}}};

// Returns whether one of them is moderated.
bool describeGroups(Store& store, const Policy& policy, std::span<const std::string_view> names, PolicyTest& test) {
  const auto explist = store.read([&policy](const ReadView& view) { return policy.explist(view); });
  ExplistIndex index(*explist);
  return store.read([&](const ReadView& view) {
    const Groups& groups = view.groups();
    bool moderated = false;
    for (const std::string_view name : names) {
      const auto id = groups.findActive(name);
      const auto home = id ? groups.resolve(*id) : std::nullopt;
      const bool own = home && groups[*home].flag == "m";
      const ExplistLine* line = index.lineFor(home ? groups.name(*home) : name, own);
      test.groups.push_back({std::string(name), id ? groups[*id].flag : "", line == nullptr ? 0 : line->line,
                             line == nullptr ? "" : line->text});
      moderated |= own;
    }
    return moderated;
  });
}

// A few headers will do.
std::string completedArticle(std::string_view input, PolicyTest& test) {
  std::string article;
  for (input = trim(input); !input.empty();) {
    const std::string_view line = takeUntil(input, '\n');
    article.append(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0))).push_back('\n');
  }
  for (const auto& [name, value] : kStandIns) {
    if (findHeader(article, name).data() != nullptr) continue;
    article.insert(0, std::string(name) + ": " + std::string(value) + "\n");
    test.supplied.push_back(name);
  }
  return article;
}

// The verdict comes from the article as it is. The rest comes from a copy that is neither known nor out of date.
// Returns the size that it would be stored at.
size_t fileDry(Intake& intake, Rehearsal& rehearsal, const std::string& article, int64_t now, PolicyTest& test) {
  Origin origin;
  origin.rehearsal = &rehearsal;
  size_t storedBytes = article.size();
  bool fresh = false;
  Stopwatch watch(Stage::parse);
  ArticleBatcher batcher(intake, origin, watch,
                         [&](const ReadView& /*view*/, const Candidate& judged, const Filed& filed) {
                           if (!fresh) {
                             test.verdict = judged.verdict;
                             test.detail = judged.detail;
                             return;
                           }
                           test.wanted = judged.verdict == Verdict::accepted;
                           if (!test.wanted) test.reason = judged.detail;
                           if (!test.wanted) return;
                           for (const Link& link : filed.links)
                             test.filedIn.emplace_back(filed.groups.name(link.group()));
                           storedBytes = filed.storedBytes;
                         });
  for (const bool asFresh : {false, true}) {
    fresh = asFresh;
    Candidate& candidate = batcher.next();
    candidate.read(article, false);
    const bool undated = std::ranges::count(test.supplied, "Date") > 0 && !candidate.headers.has(Field::injectionDate);
    if (fresh || undated) candidate.date = now;
    if (fresh) candidate.hash = randomKey();
    if (article.size() > intake.limits().articleBytes)
      candidate.refuseForSize(std::string(candidate.id()), article.size());
    batcher.flush();
  }
  return storedBytes;
}

}  // namespace

PolicyTest testPolicy(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                      std::string_view input, std::string_view sysText) {
  Rehearsal rehearsal(store, policy);
  rehearsal.trySys(sysText, settings.live().site, kUnlimited);

  const bool onlyGroups = input.find(':') == std::string_view::npos;
  std::vector<std::string_view> names;
  splitNewsgroups(onlyGroups ? input : findHeader(trim(input), "Newsgroups"), names);
  if (names.empty()) throw BadRequest("give the name of a group, or an article with a Newsgroups header");
  if (names.size() > settings.limits.groupsPerArticle)
    throw BadRequest("that names too many groups (max-groups-per-article)");

  PolicyTest test;
  const bool moderated = describeGroups(store, policy, names, test);
  std::string ofGroups = moderated ? "Approved: tester@tester.invalid\nNewsgroups: " : "Newsgroups: ";
  for (const std::string_view name : names) ofGroups.append(name).push_back(',');
  if (onlyGroups && moderated) test.supplied.emplace_back("Approved");
  const std::string article = completedArticle(onlyGroups ? ofGroups : input, test);

  const Sys& sys = rehearsal.sys();
  test.reason = sys.own.line == 0 ? "sys has no ME entry, so everything is accepted"
                                  : describe(ngmatch(sys.own.patterns, names), names);
  const size_t bytes = fileDry(intake, rehearsal, article, settings.clock() / 1000, test);
  std::string states;
  for (const PolicyTest::OfGroup& group : test.groups) {
    states += group.flag.empty() ? GroupState::kUnknown : GroupState::kOrdinary;
    if (group.flag == "m") states.back() = GroupState::kModerated;
    if (group.flag == "x") states.back() = GroupState::kExcluded;
  }
  const std::string catchAll = test.filedIn.size() == 1 && isCatchAllGroup(test.filedIn[0]) ? test.filedIn[0] : "";
  test.sites = decisions(sys, names,
                         {findHeader(article, "Path"), findHeader(article, "Distribution"), "", moderated, bytes,
                          names.size(), article, states, catchAll});
  return test;
}

}  // namespace tidings
