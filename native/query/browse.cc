#include "query/browse.h"

#include <algorithm>

#include "policy/active.h"
#include "site/policy.h"
#include "site/stored_routing.h"
#include "store/article_reader.h"

namespace tidings {
namespace {

constexpr uint32_t kGroupsAtOnce = 4096;
constexpr size_t kLongestHeaderShown = 1000;

std::vector<std::string> namesChosen(Relay& relay, const GroupChoice& choice) {
  const Patterns patterns = requirePatterns(choice.patterns);
  const std::string search = lowered(choice.search);
  std::vector<std::string> names;
  for (uint32_t id = 0, end = 1; id < end; relay.store.giveWay()) {
    const Store::Access catalog(relay.store);
    end = catalog->groups.size();
    for (const uint32_t stop = std::min(end, id + kGroupsAtOnce); id < stop; ++id) {
      const Group& group = catalog->groups[id];
      if (!group.active() || !group.flag.starts_with(choice.flag)) continue;
      if (!choice.withArticles || group.articles.count() > 0) names.emplace_back(catalog->groups.name(id));
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    const std::array<std::string_view, 1> one = {name};
    return (!search.empty() && lowered(name).find(search) == std::string::npos) ||
           (!patterns.empty() && !ngmatch(patterns, one).yes);
  });
  return names;
}

}  // namespace

std::vector<bool> groupsMatching(Relay& relay, std::string_view list) {
  const Patterns patterns = requirePatterns(list);
  std::vector<bool> matching;
  const Definitions groups = Store::Access(relay.store)->groups.definitions();
  for (const Definition& group : groups.changes) {
    const std::array<std::string_view, 1> name = {group.name};
    matching.push_back(ngmatch(patterns, name).yes);
  }
  return matching;
}

GroupPage listGroups(Relay& relay, const GroupChoice& choice, size_t offset, size_t limit) {
  std::vector<std::string> names = namesChosen(relay, choice);
  const auto at = [&names](size_t place) {
    return names.begin() + static_cast<ptrdiff_t>(std::min(place, names.size()));
  };
  std::ranges::nth_element(names, at(offset));
  std::partial_sort(at(offset), at(offset + limit), names.end());
  return relay.store.view([&](Store::Access& catalog) {
    GroupPage page{names.size(), {}};
    for (const std::string& name : std::span(at(offset), at(offset + limit))) {
      if (const auto id = catalog->groups.findActive(name))
        page.groups.emplace_back(name, statusOf(catalog->groups[*id]));
    }
    return page;
  });
}

std::string editActive(Relay& relay, std::string_view text, const ActiveEdit& edit) {
  NameMap names;
  for (const std::string& name : edit.chosen ? namesChosen(relay, *edit.chosen) : edit.names) names.add(name);
  std::vector<bool> found(names.size());
  std::string out;
  Lines lines(text);
  for (std::string_view line; lines.next(line);) {
    std::string_view rest = line;
    const auto number = isCommentOrBlank(line) ? std::nullopt : names.find(takeWord(rest));
    if (number) found[*number] = true;
    if (!number) out.append(line).push_back('\n');
    if (number && !edit.flag.empty()) out.append(line.substr(0, line.rfind(' ') + 1)).append(edit.flag).push_back('\n');
  }
  for (uint32_t number = 0; number < names.size() && !edit.flag.empty(); ++number) {
    if (!found[number]) appendActiveLine(out, names.name(number), 0, 1, edit.flag);
  }
  return out;
}

std::optional<std::vector<Overview>> listArticles(Relay& relay, std::string_view group, uint64_t before, size_t limit) {
  std::map<uint64_t, uint64_t> numbers;  // by sequence number
  const bool active = relay.store.view([&](Store::Access& catalog) {
    const auto id = catalog->groups.findActive(group);
    if (!id) return false;
    const GroupIndex& index = catalog->groups[*id].articles;
    for (const uint64_t number : index.before(before, limit)) numbers[index.find(number).value_or(0)] = number;
    return true;
  });
  if (!active) return std::nullopt;
  std::vector<uint64_t> sequences;
  sequences.reserve(numbers.size());
  for (const auto& [sequence, number] : numbers) sequences.push_back(sequence);
  std::vector<Overview> rows;
  ArticleReader reader(relay.store);
  for (std::span<const uint64_t> unread = sequences; !unread.empty();) {
    for (const ArticleRecord& record : reader.read(unread)) {
      const StoredRouting stored(record);
      const auto header = [&stored](Field field) {
        return std::string(stored.headers[field].substr(0, kLongestHeaderShown));
      };
      rows.push_back({numbers[record.head.sequence], header(Field::messageId), header(Field::subject),
                      header(Field::from), record.head.date * 1000, record.head.size});
    }
  }
  std::ranges::reverse(rows);
  return rows;
}

}  // namespace tidings
