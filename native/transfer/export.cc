#include "transfer/export.h"

#include <ctime>

#include "article/headers.h"
#include "policy/active.h"
#include "site/policy.h"
#include "tree/tree_files.h"

namespace tidings {
namespace {

// mboxrd, whose quoting can be undone.
void appendAsMail(std::string& out, std::string_view text, int64_t arrivalMs) {
  const auto time = static_cast<time_t>(arrivalMs / 1000);
  std::tm parts{};
  std::array<char, 64> line{};
  out.append(line.data(),
             std::strftime(line.data(), line.size(), "From news %a %b %e %H:%M:%S %Y\n", gmtime_r(&time, &parts)));
  while (!text.empty()) {
    const std::string_view one = takeUntil(text, '\n');
    if (one.substr(std::min(one.find_first_not_of('>'), one.size())).starts_with("From ")) out += '>';
    out.append(one).push_back('\n');
  }
  out += '\n';
}

void appendAsHistory(std::string& out, const ArticleRecord& record, std::span<const NamedLink> links) {
  const ArticleHead& head = record.head;
  out.append(findMessageId(record.article)).append("\t" + std::to_string(head.arrivalMs / 1000) + "~");
  out.append((head.expires == 0 ? "-" : std::to_string(head.expires)) + "~" + std::to_string(head.size));
  for (const NamedLink& link : links)
    out.append((&link == links.data() ? "\t" : " ") + link.group + "/" + std::to_string(link.number));
  out += '\n';
}

}  // namespace

Exporter::Exporter(Store& store, const Selection& selection)
    : store_(store),
      selection_(selection),
      cursor_(Cursor::ofHistory(store, selection.fromSequence)),
      chosen_(groupsMatching(store, selection.groups)) {}

Exporter::Exported Exporter::describe(const ReadView& view, const ArticleRecord& record) const {
  std::string_view rest = record.article;
  const std::string_view xref = takeUntil(rest, '\n');
  Exported one{&record, std::string(xref.substr(0, xref.find(' ', std::string_view("Xref: ").size()))), {}};
  const Found found = view.at(record.head.sequence);
  for (const Link& link : found ? found.links() : std::span<const Link>()) {
    if (link.gone()) continue;
    const std::string group(view.groups().name(link.group()));
    one.text += " " + group + ":" + std::to_string(link.number());
    if (chosen_[link.group()]) one.links.push_back({group, link.number()});
  }
  one.text.append("\n").append(rest);
  return one;
}

// Empty only at the end.
std::vector<Exporter::Exported> Exporter::nextArticles() {
  const auto wanted = [this](const ReadView& /*view*/, const Found& found) {
    const int64_t dateMs = int64_t{found->date} * 1000;
    return dateMs >= selection_.sinceMs && dateMs < selection_.untilMs &&
           found.inAny([this](uint32_t group) { return chosen_[group]; });
  };
  std::vector<Exported> articles;
  for (std::span<const ArticleRecord> records; articles.empty() && !(records = cursor_.nextArticles(wanted)).empty();) {
    store_.readAhead([&](const ReadView& view) {
      for (const ArticleRecord& record : records) articles.push_back(describe(view, record));
    });
    std::erase_if(articles, [](const Exported& one) { return one.links.empty(); });
  }
  return articles;
}

std::string Exporter::nextPiece(Form form) {
  std::string out;
  for (const Exported& one : nextArticles()) {
    if (form == Form::batch) out.append("#! rnews " + std::to_string(one.text.size()) + "\n").append(one.text);
    if (form == Form::mbox) appendAsMail(out, one.text, one.record->head.arrivalMs);
    if (form == Form::history) appendAsHistory(out, *one.record, one.links);
  }
  return out;
}

uint64_t Exporter::writeTree(FileSystem& disk, const std::string& folder) {
  const std::unique_ptr<Folder> root = disk.openFolder(folder);
  if (!root->list().empty()) throw BadRequest(folder + " is not empty");
  TreeFiles files(disk, folder, randomKey().low);
  uint64_t count = 0;
  for (auto articles = nextArticles(); !articles.empty(); articles = nextArticles()) {
    for (const Exported& one : articles) files.add(one.links, one.text);
    count += articles.size();
  }
  files.writeActive(store_.read([this](const ReadView& view) {
    std::string active;
    for (uint32_t id = 0; id < chosen_.size(); ++id) {
      const Group& group = view.groups()[id];
      if (chosen_[id] && group.active())
        appendActiveLine(active, view.groups().name(id), group.high, group.low(), group.flag);
    }
    return active;
  }));
  files.abandon();
  return count;
}

}  // namespace tidings
