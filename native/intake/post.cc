// Completes a proto-article, checks it as an injecting agent must, and hands it on as any other source does.
#include <ctime>

#include "article/cancel_lock.h"
#include "article/date.h"
#include "article/post_syntax.h"
#include "intake/article_batcher.h"
#include "intake/rehearsal.h"
#include "site/naming.h"
#include "site/stored_routing.h"
#include "store/article_reader.h"

namespace tidings {
namespace {

constexpr int64_t kOldestPost = 7 * kSecondsPerDay;

std::string inHex(uint64_t value) {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr};
}

std::string dateText(int64_t seconds) {
  const time_t time = seconds;
  tm parts{};
  std::array<char, 40> text{};
  return {text.data(), strftime(text.data(), text.size(), "%a, %d %b %Y %H:%M:%S +0000", gmtime_r(&time, &parts))};
}

// As an editor may have saved it.
std::string cleaned(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  while (text.starts_with('\n') || text.starts_with('\r')) text.remove_prefix(1);
  std::string clean;
  while (!text.empty()) {
    const std::string_view line = takeUntil(text, '\n');
    clean.append(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0))).push_back('\n');
  }
  return clean;
}

bool hasHeader(std::string_view article, std::string_view name) { return findHeader(article, name).data() != nullptr; }

// After whatever the poster's own newsreader has put in that header.
void extendHeader(std::string& head, const std::string& name, const std::string& words) {
  const std::string_view value = findHeader(head, name);
  if (value.data() == nullptr) {
    head += name + ": " + words + "\n";
  } else {
    head.insert(static_cast<size_t>(value.data() - head.data()) + value.size(), "\n\t" + words);
  }
}

// A post has a lock that any admin opens, and one for its poster if they have signed in.
void addLocks(const Hash128& secret, const Limits& limits, const Poster& poster, std::string& head) {
  Headers headers;
  headers.parse(head, limits);
  const Hash128 own = hashMessageId(secret, headers[Field::messageId]);
  if (!poster.signedIn) {
    extendHeader(head, "Cancel-Lock", lockFor(keyFor(secret, "", own)));
    return;
  }
  if (const std::string_view target = targetOf(headers); !target.empty())
    extendHeader(head, "Cancel-Key", keyFor(secret, poster.trusted ? "" : poster.name, hashMessageId(secret, target)));
  extendHeader(head, "Cancel-Lock",
               lockFor(keyFor(secret, poster.name, own)) + "\n\t" + lockFor(keyFor(secret, "", own)));
}

std::string asHost(std::string site) {
  std::ranges::replace(site, ':', '-');
  return site;
}

std::string completed(const Hash128& secret, const Settings& settings, const Poster& poster, std::string_view proto) {
  const std::string site = settings.live().site;
  const std::string now = dateText(settings.clock() / 1000);
  const auto [head, body] = splitArticle(proto);
  std::string article(head);
  if (const std::string_view path = findHeader(head, "Path"); path.empty()) {
    article.insert(0, "Path: .POSTED!not-for-mail\n");
  } else {
    article.insert(static_cast<size_t>(path.data() - head.data()), ".POSTED!");
  }
  if (!hasHeader(head, "Message-ID")) {
    const Hash128 unique = randomKey();
    article += "Message-ID: <" + inHex(unique.low) + "." + inHex(unique.high >> 32) + "@" + asHost(site) + ">\n";
  }
  if (!hasHeader(head, "Date")) article += "Date: " + now + "\n";
  // With both of its own, it may have been injected elsewhere too, and the copies must not differ in age.
  if (!hasHeader(head, "Injection-Date") && !(hasHeader(head, "Message-ID") && hasHeader(head, "Date")))
    article += "Injection-Date: " + now + "\n";
  const Hash128 account = siphash(secret, "account " + poster.name);
  article += "Injection-Info: " + site + "; posting-account=\"" + inHex(account.low) + "\"\n";
  addLocks(secret, settings.limits, poster, article);
  return article.append("\n").append(body);
}

uint64_t sequenceOf(Store& store, std::string_view id) {
  return store.read([hash = store.hashOf(id)](const ReadView& view) {
    const Found found = view.find(hash);
    return found ? found.sequence() : 0;
  });
}

// A cancel in a moderated group needs approval too, here and at every other site. It gets that of the post it cancels.
void addApproval(Store& store, const Poster& poster, std::string& proto) {
  const std::string_view head = splitArticle(proto).first;
  std::string_view control = findHeader(head, "Control");
  if (!poster.trusted || hasHeader(head, "Approved") || !equalsIgnoringCase(takeWord(control), "cancel")) return;
  ArticleReader reader(store);
  const ArticleRecord* target = reader.read(sequenceOf(store, takeWord(control)));
  if (target == nullptr) return;
  const StoredRouting stored(*target);
  if (stored.routing.path.starts_with(".POSTED!") && stored.headers.has(Field::approved))
    proto.insert(head.size(), "Approved: " + std::string(stored.headers[Field::approved]) + "\n");
}

// For a post that was made on INN. If that is not here to show which keys fit, they are sent as INN would send them.
void addInnKeys(Store& store, const Limits& limits, const Poster& poster, std::string& article) {
  constexpr size_t kMostUntried = 6;
  if (poster.innLocks.empty()) return;
  std::string head(splitArticle(article).first);
  const size_t headBytes = head.size();
  Headers headers;
  headers.parse(head, limits);
  const std::string id(targetOf(headers));
  if (id.empty()) return;
  ArticleReader reader(store);
  const ArticleRecord* target = reader.read(sequenceOf(store, id));
  const Hash128& secret = store.identity().key;
  const auto locks = printsOfLocks(secret, target == nullptr ? "" : findHeader(target->article, "Cancel-Lock"));
  size_t untried = 0;
  for (const char* scheme : {"sha256", "sha1"}) {
    for (const InnLock& lock : poster.innLocks) {
      const std::string key = hmacKeyFor(scheme, lock.secret, lock.name, id);
      if (target == nullptr ? ++untried <= kMostUntried : opensAny(printsOfKeys(secret, key), locks))
        extendHeader(head, "Cancel-Key", key);
    }
  }
  article.replace(0, headBytes, head);
}

using Objection = std::optional<std::pair<Verdict, std::string>>;

bool wasPosted(std::string_view path) {
  while (!path.empty()) {
    if (lowered(trim(takeUntil(path, '!'))).append(".").starts_with(".posted.")) return true;
  }
  return false;
}

// Not every server looks at Injection-Date, so Date must be timely too.
Objection toDates(std::string_view proto, const ClockReading& clock) {
  for (const std::string name : {"Date", "Injection-Date"}) {
    const std::optional<int64_t> date = parseDate(findHeader(proto, name));
    if (date && *date < (clock.earlierMs() / 1000) - kOldestPost)
      return {{Verdict::tooOld, "its " + name + " is over a week ago"}};
    if (date && *date > (clock.nowMs / 1000) + kSecondsPerDay && !clock.mayBeBehind())
      return {{Verdict::badDate, "its " + name + " is more than 24 hours ahead"}};
  }
  return std::nullopt;
}

Objection toHeaders(std::string_view proto, const Candidate& candidate, const Poster& poster) {
  for (const char* name : {"Injection-Info", "Xref"}) {
    if (hasHeader(proto, name))
      return {{Verdict::malformed, std::string("it has an ") + name + " header, so it has been posted before"}};
  }
  if (wasPosted(findHeader(proto, "Path")))
    return {{Verdict::malformed, "its Path says that it has been posted before"}};
  const Headers& headers = candidate.headers;
  if (headers[Field::from].find('@') == std::string_view::npos)
    return {{Verdict::malformed, "its From header has no mail address"}};
  if (proto.find('\0') != std::string_view::npos) return {{Verdict::malformed, "it holds a NUL byte"}};
  if (std::string flaw = syntaxFlawIn(proto); !flaw.empty()) return {{Verdict::malformed, std::move(flaw)}};
  if (poster.trusted) return std::nullopt;
  std::string_view control = headers[Field::control];
  if (headers.has(Field::control) && !equalsIgnoringCase(takeWord(control), "cancel"))
    return {{Verdict::unwanted, "only an admin may post a control message other than a cancel"}};
  return std::nullopt;
}

// Other sites may obey any cancel, so one that is known to be false is not let out.
Objection toCancel(Store& store, const Candidate& candidate, const Poster& poster) {
  if (poster.trusted || candidate.target.empty()) return std::nullopt;
  ArticleReader reader(store);
  const ArticleRecord* target = reader.read(store.read([&candidate](const ReadView& view) {
    const Found found = view.find(candidate.targetHash);
    return found && found->state == State::live ? found.sequence() : 0;
  }));
  if (target == nullptr) return std::nullopt;
  const auto locks = printsOfLocks(store.identity().key, findHeader(target->article, "Cancel-Lock"));
  if (opensAny(candidate.keys, locks)) return std::nullopt;
  return {{Verdict::unwanted, "only its poster may cancel or supersede " + std::string(candidate.target)}};
}

// The answer is the same whether or not a group exists. One that is not here may be moderated elsewhere.
Objection toRights(const Groups& groups, const Headers& headers, const Poster& poster) {
  if (poster.trusted) return std::nullopt;
  for (const std::string_view name : headers.groups()) {
    if (!poster.mayPost->allows(name)) return {{Verdict::unwanted, "you may not post to " + quoted(name)}};
  }
  if (!headers.has(Field::approved)) return std::nullopt;
  const auto approves = [&poster](std::string_view name) { return poster.mayApprove->allows(name); };
  const auto isCovered = [&](std::string_view name) {
    const auto id = groups.findActive(name);
    return approves(name) || (id && groups[*id].flag != "m");
  };
  if (std::ranges::any_of(headers.groups(), approves) && std::ranges::all_of(headers.groups(), isCovered))
    return std::nullopt;
  return {{Verdict::unapproved, "only an admin may add an Approved header, or a moderator of its groups"}};
}

Objection toGroups(const Groups& groups, const Headers& headers, const Poster& poster) {
  bool known = headers.has(Field::control);
  for (const std::string_view name : headers.groups()) {
    if (name == "poster" || (isCatchAllGroup(name) && !headers.has(Field::control)))
      return {{Verdict::unwanted, "nobody may post to " + quoted(name) + ", since that name is reserved"}};
    const auto id = groups.findActive(name);
    if (!id) continue;
    known = true;
    const std::string& flag = groups[*id].flag;
    if (flag.starts_with('=') && poster.mayPost->allows(flag.substr(1)))
      return {{Verdict::unwanted, std::string(name) + " has been renamed " + flag.substr(1)}};
    if (flag != "y" && flag != "m") return {{Verdict::unwanted, std::string(name) + " takes no local posts"}};
  }
  if (known) return std::nullopt;
  return {{Verdict::unwanted, "this site has none of its groups: " + quoted(headers[Field::newsgroups])}};
}

Objection toPost(Store& store, const Settings& settings, std::string_view proto, const Candidate& candidate,
                 const Poster& poster) {
  Objection objection = toHeaders(proto, candidate, poster);
  if (!objection) objection = toDates(proto, settings.clockGuard().read());
  if (!objection)
    objection =
        store.readAhead([&](const ReadView& view) { return toRights(view.groups(), candidate.headers, poster); });
  if (!objection)
    objection =
        store.readAhead([&](const ReadView& view) { return toGroups(view.groups(), candidate.headers, poster); });
  return objection ? objection : toCancel(store, candidate, poster);
}

// The header is public, so it does not give the name that a moderator signs in with.
std::string withApproval(std::string article, const Settings& settings) {
  article.insert(splitArticle(article).first.size(), "Approved: moderator@" + asHost(settings.live().site) + "\n");
  return article;
}

// The first provider that sys would feed the approved article to; empty if there is none. It must get the moderated
// group itself, since one that knows only the other groups of a cross-post would publish it unapproved.
std::string providerFor(const ReadView& view, const Policy& policy, const Candidate& candidate, std::string_view group,
                        const ModerationTerms& terms) {
  const Headers& headers = candidate.headers;
  const auto fedWith = [&](const auto& groups) {
    Router& router = policy.router(view);
    router.begin();
    for (const std::string_view name : groups) router.listUnknown(name);
    return siteNames(view, policy,
                     router.sites({headers[Field::path], headers[Field::distribution], "", true, candidate.bytes.size(),
                                   headers.groups().size()}));
  };
  const auto ofGroup = fedWith(std::array{group});
  for (const std::string_view site : fedWith(headers.groups())) {
    if (std::ranges::count(ofGroup, site) > 0 && std::ranges::count(terms.providers, lowered(site)) > 0)
      return std::string(site);
  }
  return {};
}

void readWithinLimit(Candidate& candidate, std::string_view article, const Limits& limits) {
  candidate.read(article, false);
  if (article.size() > limits.articleBytes) candidate.refuseForSize(std::string(candidate.id()), article.size());
}

}  // namespace

Posted Intake::rehearse(Origin origin, std::string_view article, Stopwatch& watch) {
  Rehearsal rehearsal(store_, policy_);
  origin.rehearsal = &rehearsal;
  Posted posted;
  ArticleBatcher batcher(*this, origin, watch,
                         [&posted](const ReadView& /*view*/, const Candidate& judged, const Filed& /*filed*/) {
                           posted = {judged.verdict, std::string(judged.id()), judged.detail, {}, {}};
                         });
  readWithinLimit(batcher.next(), article, settings_.limits);
  batcher.flush();
  return posted;
}

Posted Intake::post(const Origin& origin, const Poster& poster, std::string_view text, Stopwatch& watch,
                    const ModerationTerms& terms) {
  const bool wasModerated = !terms.approvedFor.empty();
  std::string proto = wasModerated ? withCurrentDates(text, dateText(settings_.clock() / 1000)) : cleaned(text);
  addApproval(store_, poster, proto);
  std::string article = completed(store_.identity().key, settings_, poster, proto);
  addInnKeys(store_, settings_.limits, poster, article);
  Posted posted;
  ArticleBatcher batcher(*this, origin, watch,
                         [&posted](const ReadView& view, const Candidate& judged, const Filed& filed) {
                           posted = {judged.verdict, std::string(judged.id()), judged.detail, {}, {}};
                           if (judged.verdict == Verdict::accepted) posted.links = linkNames(view, filed.links);
                         });
  Candidate& candidate = batcher.next();
  readWithinLimit(candidate, article, settings_.limits);
  if (candidate.verdict == Verdict::accepted) {
    if (const Objection objection = toPost(store_, settings_, proto, candidate, poster))
      candidate.reject(objection->first, objection->second);
  }
  std::string approved;
  if (candidate.verdict == Verdict::accepted && !candidate.headers.has(Field::approved)) {
    Submission submission;
    submission.group = store_.readAhead(
        [&](const ReadView& view) { return firstUnapprovedGroup(view.groups(), candidate.headers, terms); });
    if (!submission.group.empty()) {
      // A moderator is spared what would be refused even with their approval.
      const Posted tried = rehearse(origin, withApproval(article, settings_), watch);
      const std::string provider = store_.readAhead(
          [&](const ReadView& view) { return providerFor(view, policy_, candidate, submission.group, terms); });
      if (tried.verdict != Verdict::accepted) {
        candidate.reject(tried.verdict, tried.detail);
      } else if (std::string missing = findModerator(submission, terms, policy_.privateHierarchies(), provider);
                 !missing.empty()) {
        candidate.reject(Verdict::unapproved, std::move(missing));
      } else {
        submission.text = submissionText(proto, candidate.headers, submission.address, terms);
        return {Verdict::unapproved, tried.id, {}, {}, std::move(submission)};
      }
    } else if (wasModerated) {
      approved = withApproval(article, settings_);
      readWithinLimit(candidate, approved, settings_.limits);
    }
  }
  batcher.flush();
  watch.enter(Stage::sync);
  store_.awaitDurable();
  watch.enter(Stage::parse);
  return posted;
}

}  // namespace tidings
