#include "nntp/listing.h"

#include "article/headers.h"
#include "policy/glob.h"
#include "policy/text.h"
#include "store/article_reader.h"
#include "wire/framing.h"

namespace tidings {
namespace {

constexpr uint32_t kLinesAtOnce = 2000;

// Unfolded, with a space for each byte that a line of a list cannot hold.
void appendValue(std::string& line, std::string_view value) {
  for (size_t i = 0; i < value.size(); ++i) {
    const char c = value[i];
    if (c == '\n' || value.substr(i).starts_with("\r\n")) continue;
    line.push_back(c == '\t' || c == '\r' || c == '\0' ? ' ' : c);
  }
}

size_t linesIn(std::string_view text) {
  return static_cast<size_t>(std::ranges::count(text, '\n')) + (text.empty() || text.ends_with('\n') ? 0 : 1);
}

void appendField(std::string& line, std::string_view article, std::string_view field) {
  if (equalsIgnoringCase(field, ":bytes")) {
    line += std::to_string(article.size() + linesIn(article) + (article.ends_with('\n') ? 0 : 1));
  } else if (equalsIgnoringCase(field, ":lines")) {
    line += std::to_string(linesIn(splitArticle(article).second));
  } else {
    appendValue(line, findHeader(article, field));
  }
}

std::string lineWith(uint64_t number, std::string_view article, std::string_view field, const Wildmat* filter) {
  std::string line = std::to_string(number);
  if (field == ":overview") {
    for (const char* name : {"Subject", "From", "Date", "Message-ID", "References", ":bytes", ":lines"})
      appendField(line += '\t', article, name);
    appendField(line += "\tXref: ", article, "Xref");
  } else {
    const size_t start = line.size() + 1;
    appendField(line += ' ', article, field);
    if (filter != nullptr && !filter->matches(std::string_view(line).substr(start))) return {};
  }
  return line + "\r\n";
}

std::string activeLine(std::string_view name, const Group& group, GroupForm form) {
  std::string line = std::string(name) + " ";
  if (form == GroupForm::times) return line + std::to_string(group.created) + " unknown";
  const uint64_t low = std::min(group.low(), kHighestOnWire);
  const uint64_t high = group.low() > kHighestOnWire ? low - 1 : std::min(group.high, kHighestOnWire);
  line += std::to_string(high) + " " + std::to_string(low) + " ";
  if (form == GroupForm::counts) line += std::to_string(std::min(group.articles.count(), high + 1 - low)) + " ";
  return line + group.flag;
}

}  // namespace

ListPage listActive(Relay& relay, std::string_view wildmat, GroupForm form, int64_t since, uint64_t from) {
  const Wildmat wanted(wildmat);
  return relay.store.view([&](Store::Access& catalog) {
    const Groups& groups = catalog->groups;
    ListPage page{{}, from + kLinesAtOnce < groups.size() ? from + kLinesAtOnce : 0};
    for (auto id = static_cast<uint32_t>(from); id < (page.next == 0 ? groups.size() : page.next); ++id) {
      if (groups[id].active() && groups[id].created >= since && wanted.matches(groups.name(id)))
        appendStuffed(page.lines, activeLine(groups.name(id), groups[id], form));
    }
    return page;
  });
}

std::string listDescriptions(std::string_view newsgroups, std::string_view wildmat) {
  const Wildmat wanted(wildmat);
  std::string out;
  Lines lines(newsgroups);
  for (std::string_view line; lines.next(line);) {
    std::string_view rest = line;
    if (!isCommentOrBlank(line) && wanted.matches(takeWord(rest)) && !rest.empty()) appendStuffed(out, line);
  }
  return out;
}

std::string lineOf(uint64_t number, std::string_view article, const Column& column) {
  const Wildmat filter(column.wildmat);
  return lineWith(number, article, column.field, column.wildmat.empty() ? nullptr : &filter);
}

ListPage listRange(Relay& relay, std::string_view group, uint64_t from, uint64_t to, const Column& column) {
  ListPage page;
  std::map<uint64_t, uint64_t> numbers = relay.store.view([&](Store::Access& catalog) {
    std::map<uint64_t, uint64_t> bySequence;
    const auto id = catalog->groups.findActive(group);
    if (!id) return bySequence;
    const GroupIndex& index = catalog->groups[*id].articles;
    for (const uint64_t number : index.from(from, to < from ? 0 : std::min<uint64_t>(to - from + 1, kLinesAtOnce))) {
      if (number > std::min(to, kHighestOnWire)) break;
      bySequence[index.find(number).value_or(0)] = number;
      if (bySequence.size() == kLinesAtOnce && number < to) page.next = number + 1;
    }
    return bySequence;
  });

  std::map<uint64_t, std::string> lines;  // an import may have filed the numbers out of order
  std::vector<uint64_t> sequences;
  for (const auto& [sequence, number] : numbers) {
    if (column.field.empty()) lines[number] = std::to_string(number) + "\r\n";
    if (!column.field.empty()) sequences.push_back(sequence);
  }
  const Wildmat wildmat(column.wildmat);
  const Wildmat* filter = column.wildmat.empty() ? nullptr : &wildmat;
  ArticleReader reader(relay.store);
  for (std::span<const uint64_t> unread = sequences; !unread.empty();) {
    for (const ArticleRecord& record : reader.read(unread)) {
      const uint64_t number = numbers[record.head.sequence];
      lines[number] = lineWith(number, record.article, column.field, filter);
    }
  }
  for (const auto& item : lines) page.lines += item.second;
  return page;
}

ListPage listNew(Relay& relay, std::string_view wildmat, int64_t since, uint64_t from) {
  const Wildmat wanted(wildmat);
  ListPage page;
  const std::vector<uint64_t> sequences = relay.store.view([&](Store::Access& catalog) {
    std::vector<uint64_t> chosen;
    const auto fits = [&](const Link& link) {
      return !link.gone() && wanted.matches(catalog->groups.name(link.group()));
    };
    uint64_t seen = 0;
    catalog->history.forEach(from, UINT64_MAX, [&](const Found& found) {
      const bool recent = found->arrival >= since;
      if (recent && std::ranges::any_of(found.links(), fits)) chosen.push_back(found.sequence());
      seen += recent ? 32 : 1;
      if (seen >= uint64_t{32} * kLinesAtOnce) page.next = found.sequence() + 1;
      return page.next == 0;
    });
    return chosen;
  });
  ArticleReader reader(relay.store);
  for (std::span<const uint64_t> unread = sequences; !unread.empty();) {
    for (const ArticleRecord& record : reader.read(unread))
      page.lines.append(findMessageId(record.article)).append("\r\n");
  }
  return page;
}

}  // namespace tidings
