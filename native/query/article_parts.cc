#include "query/article_parts.h"

#include <unordered_map>

#include "article/headers.h"
#include "article/lists.h"
#include "store/follower.h"

namespace tidings {
namespace {

constexpr size_t kPartsPageBytes = size_t{6} << 20;
constexpr size_t kPartsPageArticles = 8192;
constexpr size_t kLongestPartHeader = 2000;
constexpr size_t kMostReferences = 32;  // the first, and the last of the others

// Text between the IDs is passed over, as are the stumps that are left where a long header was cut.
std::vector<std::string_view> messageIdsIn(std::string_view value) {
  std::vector<std::string_view> ids;
  for (size_t end = value.find('>'); end != std::string_view::npos; end = value.find('>')) {
    const std::string_view id = value.substr(0, end + 1).substr(std::min(value.rfind('<', end), end));
    if (id.starts_with('<') && id.find('@') != std::string_view::npos) ids.push_back(id);
    value.remove_prefix(end + 1);
  }
  return ids;
}

class PartsBuilder {
 public:
  PartsBuilder(Store& store, const PartsWanted& wanted) : store_(store), wanted_(wanted) {}

  // `keep(view, id)` chooses among an article's groups. One that is left with none is left out.
  PartsPage build(std::span<const uint64_t> sequences, size_t expectedBytes, const auto& keep) {
    page_.text.reserve(expectedBytes);
    ArticleReader reader(store_);
    reader.start(sequences);
    for (auto records = reader.next(); !records.empty(); records = reader.next()) {
      std::vector<ArticleParts> some(records.size());
      store_.readAhead([&](const ReadView& view) {
        for (size_t i = 0; i < records.size(); ++i) addGroups(view, records[i].head.sequence, keep, some[i]);
      });
      for (size_t i = 0; i < records.size(); ++i) {
        sawGone_ = sawGone_ || some[i].groups.size() < records[i].links.size();
        if (!some[i].groups.empty()) add(records[i], std::move(some[i]));
      }
    }
    sawGone_ = sawGone_ || page_.articles.size() < sequences.size();
    chooseCharsets();
    return std::move(page_);
  }

  [[nodiscard]] bool sawGone() const { return sawGone_; }

 private:
  static void addGroups(const ReadView& view, uint64_t sequence, const auto& keep, ArticleParts& parts) {
    const Found found = view.at(sequence);
    if (!found || found->state != State::live) return;
    for (const Link& link : found.links()) {
      if (link.gone() || !keep(view, link.group())) continue;
      parts.groupIds.push_back(link.group());
      parts.groups.emplace_back(view.groups().name(link.group()));
    }
  }

  [[nodiscard]] uint64_t shortHashOf(std::string_view id) const { return store_.hashOf(id).low >> 11; }

  void add(const ArticleRecord& record, ArticleParts parts) {
    static constexpr std::array<std::string_view, 8> kNames = {
        "Subject",    "From",       "Content-Type", "Content-Transfer-Encoding",
        "Message-ID", "References", "In-Reply-To",  "Newsgroups"};
    std::array<std::string_view, kNames.size()> values;
    const std::string_view body = findHeaders(record.article, kNames, values);
    const auto& [subject, from, type, encoding, id, references, inReplyTo, newsgroups] = values;
    parts.sequence = record.head.sequence;
    parts.date = std::max<int64_t>(record.head.date, 0);
    parts.id = id;
    parts.idHash = shortHashOf(id);

    std::vector<std::string_view> ids = messageIdsIn(references);
    if (ids.empty()) {
      ids = messageIdsIn(inReplyTo);
      ids.resize(std::min<size_t>(ids.size(), 1));  // an address may follow
    }
    if (ids.size() > kMostReferences) ids.erase(ids.begin() + 1, ids.end() - (kMostReferences - 1));
    for (const std::string_view one : ids) parts.references.push_back(shortHashOf(one));

    size_t place = 0;
    const auto append = [&](std::string_view bytes) {
      parts.lengths.at(place++) = bytes.size();
      page_.text += bytes;
    };
    for (const std::string_view value : {subject, from, type, encoding}) append(value.substr(0, kLongestPartHeader));
    append(body.substr(0, wanted_.bodyBytes));
    if (!wanted_.charsetRules.empty()) newsgroups_.emplace_back(newsgroups);
    page_.articles.push_back(std::move(parts));
  }

  // The first group in Newsgroups that has a rule decides.
  void chooseCharsets() {
    std::vector<std::vector<std::string_view>> named(newsgroups_.size());
    std::unordered_map<std::string_view, size_t> places;
    std::vector<std::string_view> distinct;
    for (size_t i = 0; i < named.size(); ++i) {
      splitNewsgroups(newsgroups_[i], named[i]);
      for (const std::string_view name : named[i]) {
        if (places.try_emplace(name, distinct.size()).second) distinct.push_back(name);
      }
    }
    const std::vector<int> rules = firstCovering(wanted_.charsetRules, distinct);
    for (size_t i = 0; i < named.size(); ++i) {
      int& rule = page_.articles[i].charsetRule;
      for (const std::string_view name : named[i]) rule = rule < 0 ? rules[places[name]] : rule;
    }
  }

  Store& store_;
  const PartsWanted& wanted_;
  PartsPage page_;
  std::vector<std::string> newsgroups_;
  bool sawGone_ = false;
};

}  // namespace

PartsPage followParts(Store& store, uint64_t from, uint64_t to, const PartsWanted& wanted) {
  constexpr int kMostSteps = 64;
  std::vector<uint64_t> sequences;
  size_t bytes = 0;
  bool full = false;
  bool sawGone = false;
  const auto choose = [&](const ReadView& /*view*/, const Found& found) {
    full = bytes >= kPartsPageBytes || sequences.size() >= kPartsPageArticles;
    if (full || found.sequence() >= to) return false;
    sawGone = sawGone || found->state != State::live;
    if (found->state != State::live) return true;
    sequences.push_back(found.sequence());
    bytes += found->size;
    return true;
  };
  Follower follower(store, from);
  for (int steps = 1; !full && follower.step(choose); ++steps) full = steps == kMostSteps;

  PartsBuilder builder(store, wanted);
  PartsPage page =
      builder.build(sequences, std::min(bytes, 2 * kPartsPageBytes), [](const ReadView&, uint32_t) { return true; });
  // A crash could bring back what has only just gone, and the index would never come to it again.
  if (sawGone || builder.sawGone()) store.awaitDurable();
  page.next = std::min(follower.position(), to);
  return page;
}

PartsPage readParts(Store& store, std::span<const uint64_t> sequences, const Grant& grant, const PartsWanted& wanted) {
  return PartsBuilder(store, wanted).build(sequences, 0, [&grant](const ReadView& view, uint32_t id) {
    return view.groups()[id].active() && grant.allows(view.groups().name(id));
  });
}

}  // namespace tidings
