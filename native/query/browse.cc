#include "query/browse.h"

#include <algorithm>

#include "policy/active.h"
#include "site/stored_routing.h"
#include "store/cursor.h"

namespace tidings {
namespace {

constexpr size_t kLongestHeaderShown = 1000;

std::vector<std::string> namesChosen(Store& store, const GroupChoice& choice) {
  const Patterns patterns = requirePatterns(choice.patterns);
  const std::string search = lowered(choice.search);
  std::vector<std::string> names;
  Cursor::forEachActiveGroup(store, [&](const ReadView& view, uint32_t id) {
    const Group& group = view.groups()[id];
    if (group.flag.starts_with(choice.flag) && (!choice.withArticles || group.articles.count() > 0))
      names.emplace_back(view.groups().name(id));
  });
  std::erase_if(names, [&](const std::string& name) {
    const std::array<std::string_view, 1> one = {name};
    return (!search.empty() && lowered(name).find(search) == std::string::npos) ||
           (!patterns.empty() && !ngmatch(patterns, one).yes);
  });
  return names;
}

}  // namespace

std::string_view flagShown(std::string_view flag, const Grant& grant) {
  return flag.starts_with('=') && !grant.allows(flag.substr(1)) ? "n" : flag;
}

GroupPage listGroups(Store& store, const GroupChoice& choice, size_t offset, size_t limit, const Grant& grant) {
  std::vector<std::string> names = namesChosen(store, choice);
  std::erase_if(names, [&grant](const std::string& name) { return !grant.allows(name); });
  const auto at = [&names](size_t place) {
    return names.begin() + static_cast<ptrdiff_t>(std::min(place, names.size()));
  };
  std::ranges::nth_element(names, at(offset));
  std::partial_sort(at(offset), at(offset + limit), names.end());
  return store.read([&](const ReadView& view) {
    GroupPage page{names.size(), {}};
    for (const std::string& name : std::span(at(offset), at(offset + limit))) {
      if (const auto id = view.groups().findActive(name)) page.groups.emplace_back(name, statusOf(view.groups()[*id]));
    }
    return page;
  });
}

std::vector<std::string_view> descriptionsOf(const GroupPage& page, std::string_view newsgroups) {
  NameMap names;
  for (const auto& [name, status] : page.groups) names.add(name);
  return findDescriptions(newsgroups, names);
}

std::string editActive(Store& store, std::string_view text, const ActiveEdit& edit) {
  NameMap names;
  NameMap excepted;
  for (const std::string& name : edit.except) excepted.add(name);
  for (const std::string& name : edit.chosen ? namesChosen(store, *edit.chosen) : edit.names) {
    if (!excepted.find(name)) names.add(name);
  }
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

std::optional<std::vector<Overview>> listArticles(Store& store, std::string_view group, uint64_t before, size_t limit,
                                                  const Grant& grant) {
  const auto id = store.read([group](const ReadView& view) { return view.groups().findActive(group); });
  if (!id || !grant.allows(group)) return std::nullopt;
  std::vector<Overview> rows;
  while (rows.size() < limit) {
    std::vector<uint64_t> sequences;
    store.read([&](const ReadView& view) {
      const GroupIndex& index = view.groups()[*id].articles;
      for (const uint64_t number : index.before(before, limit - rows.size())) {
        sequences.push_back(index.find(number).value_or(0));
        before = number;
      }
    });
    if (sequences.empty()) break;
    std::ranges::reverse(sequences);  // as they mostly lie in the log
    ArticleReader(store).forEach(sequences, [&](const ArticleRecord& record) {
      if (!grant.shows(record.article)) return;
      const StoredRouting stored(record);
      const auto header = [&stored](Field field) {
        return std::string(stored.headers[field].substr(0, kLongestHeaderShown));
      };
      rows.push_back({numberIn(record.links, *id), header(Field::messageId), header(Field::subject),
                      header(Field::from), record.head.date * 1000, record.head.size});
    });
  }
  std::ranges::sort(rows, std::greater(), &Overview::number);
  return rows;
}

}  // namespace tidings
