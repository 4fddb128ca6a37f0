#include "query/shown_articles.h"

#include <set>
#include <unordered_map>

#include "store/cursor.h"

namespace tidings {
namespace {

std::string_view firstWordsOf(std::string_view name, size_t count) {
  size_t end = 0;
  while (count-- > 0 && end != std::string_view::npos) end = name.find('.', end + 1);
  return name.substr(0, end);
}

}  // namespace

bool GroupScope::has(std::string_view name) const {
  return grant.allows(name) && (patterns.empty() || ngmatch(patterns, {&name, 1}).yes);
}

std::string findShown(Store& store, std::span<const uint64_t> sequences, const GroupScope& scope) {
  enum Sight : char { hidden = 0, shown = 1, byArticle = 2 };
  std::unordered_map<uint32_t, Sight> ofGroups;
  const auto sightOfGroup = [&](const ReadView& view, uint32_t id) {
    if (scope.group.value_or(id) != id) return hidden;
    const auto [known, added] = ofGroups.try_emplace(id, hidden);
    const std::string_view name = view.groups().name(id);
    if (added && view.groups()[id].active() && scope.has(name))
      known->second = scope.grant.judgesEachArticleIn(name) ? byArticle : shown;
    return known->second;
  };
  const auto sightOf = [&](const ReadView& view, const Found& found) {
    if (!found || found->state != State::live) return hidden;
    if (found.inAny([&](uint32_t id) { return sightOfGroup(view, id) == shown; })) return shown;
    return found.inAny([&](uint32_t id) { return sightOfGroup(view, id) == byArticle; }) ? byArticle : hidden;
  };

  constexpr size_t kStep = 1024;
  std::string sights;
  while (sights.size() < sequences.size()) {
    store.readAhead([&](const ReadView& view) {
      const size_t end = std::min(sequences.size(), sights.size() + kStep);
      while (sights.size() < end) sights.push_back(sightOf(view, view.at(sequences[sights.size()])));
    });
  }
  ArticleReader reader(store);
  for (size_t i = 0; i < sights.size(); ++i) {
    if (sights[i] != byArticle) continue;
    const ArticleRecord* record = reader.read(sequences[i]);
    sights[i] = record != nullptr && scope.grant.shows(record->article) ? shown : hidden;
  }
  return sights;
}

std::optional<std::vector<std::string>> coveringNames(Store& store, const GroupScope& scope, size_t most) {
  if (!scope.grant.limited() && scope.patterns.empty()) return std::nullopt;
  std::vector<std::pair<std::string, uint64_t>> groups;
  uint64_t links = 0;
  Cursor::forEachActiveGroup(store, [&](const ReadView& view, uint32_t id) {
    const uint64_t count = view.groups()[id].articles.count();
    if (count > 0) groups.emplace_back(view.groups().name(id), count);
    links += count;
  });
  std::erase_if(groups, [&scope](const auto& group) { return !scope.has(group.first); });
  uint64_t within = 0;
  for (const auto& group : groups) within += group.second;
  if (within > links / 2) return std::nullopt;
  for (const size_t words : {SIZE_MAX, size_t{2}, size_t{1}}) {
    std::set<std::string_view> names;
    for (size_t i = 0; i < groups.size() && names.size() <= most; ++i)
      names.insert(firstWordsOf(groups[i].first, words));
    if (names.size() <= most) return std::vector<std::string>(names.begin(), names.end());
  }
  return std::nullopt;
}

}  // namespace tidings
