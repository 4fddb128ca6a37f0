#include "transfer/file_reader.h"

#include "batch/sniff.h"
#include "transfer/legacy_formats.h"

namespace tidings {
namespace {

constexpr int kDeepestArchive = 2;

class FileSource final : public Source {
 public:
  explicit FileSource(const std::string& path) : file_(path) {}

  size_t read(std::span<char> into) override {
    try {
      return ending_.cut ? 0 : file_.read(into);
    } catch (const TryLater& error) {
      ending_ = {error.what(), true};
      return 0;
    }
  }
  [[nodiscard]] Ending ending() const override { return ending_; }
  [[nodiscard]] uint64_t size() const { return file_.size; }

 private:
  ForeignFile file_;
  Ending ending_;
};

// A source whose first bytes have been read already.
class ResumedSource final : public Source {
 public:
  ResumedSource(std::string_view first, Source& rest) : first_(first), rest_(rest) {}

  size_t read(std::span<char> into) override {
    const size_t count = first_.read(into);
    return count > 0 ? count : rest_.read(into);
  }
  [[nodiscard]] Ending ending() const override { return rest_.ending(); }

 private:
  TextSource first_;
  Source& rest_;
};

bool isBatch(std::string_view start) {
  return start.starts_with("#!") && start.substr(0, 16).find("rnews") != std::string_view::npos;
}

std::string whyNoNews(std::string_view start) {
  if (start.find_first_of(std::string_view("\n\0", 2)) == std::string_view::npos && std::ranges::count(start, '\r') > 1)
    return "its lines end in CR alone; change those to LF first";
  return "it is no article, batch or archive; it starts " +
         quoted(trim(start.substr(0, std::min<size_t>(start.find('\n'), 40))));
}

}  // namespace

FileReader::FileReader(ImportSink& sink, ImportReport& report, const ImportRequest& request, const Limits& limits,
                       Scratch scratch, Stopwatch& watch)
    : sink_(sink), report_(report), request_(request), limits_(limits), scratch_(std::move(scratch)), watch_(watch) {
  limits_.uploadBytes = uint64_t{1} << 60;
}

void FileReader::takeSmall(const SourceFile& from, std::string bytes) {
  expansion_.emplace(bytes.size(), limits_);
  count(from, takeBytes(std::move(bytes), from, 0));
}

void FileReader::takeLarge(const SourceFile& from) {
  std::optional<FileSource> source;
  try {
    source.emplace(from.shown);
  } catch (const TryLater& error) {
    count(from, {error.what(), true});
    return;
  }
  expansion_.emplace(source->size(), limits_);
  count(from, takeStream(*source, from, 0));
}

void FileReader::count(const SourceFile& from, Refusal refusal) {
  if (refusal.cause.empty()) {
    ++report_.filesRead;
  } else if (refusal.mayHoldNews) {
    report_.skipUnreadable(from.shown, std::move(refusal.cause));
  } else {
    report_.skipFile(from.shown, std::move(refusal.cause));
  }
}

FileReader::Refusal FileReader::takeArticle(std::string bytes, const SourceFile& from) {
  sink_.beginFile(from, false);
  const std::string start = bytes.substr(0, 40);
  return {sink_.take(std::move(bytes)) ? "" : whyNoNews(start)};
}

FileReader::Refusal FileReader::takeText(Unwrapped& input, const SourceFile& from) {
  Window& window = input.window();
  if (isANews(input.start())) {
    const size_t most = 2 * limits_.articleBytes;
    const std::string_view bytes = window.at(window.released(), most + 1);
    if (bytes.size() <= most && window.ending().cut) return {"it is incomplete: " + window.ending().fault, true};
    return takeArticle(std::string(bytes.substr(0, most + 4)), from);
  }
  const std::string start(input.start());
  const std::string_view name = std::string_view(from.shown).substr(from.shown.find_last_of("/:") + 1);
  sink_.beginFile(from, true);
  if (splitArticles(window, input.firstLine(), limits_, {parseNumber(name).has_value(), !request_.groups.empty()},
                    sink_))
    return {};
  if (window.ending().cut) return {"it is incomplete: " + window.ending().fault, true};
  return {whyNoNews(start)};
}

// `path` is empty unless the archive is a file on disk.
std::string FileReader::readArchive(Unwrapped& input, const std::string& path, Expansion& expansion,
                                    const MemberVisitor& visit) {
  const ZipContext context{scratch_, expansion, watch_};
  if (isTar(input.start())) return readTar(input.window(), visit);
  if (path.empty() || input.compressed()) return readZip(input.window(), context, visit);
  ForeignFile file(path);
  return readZip(file, context, visit);
}

// A link may come long after its file, so to keep numbers the archive is read twice.
FileReader::Links FileReader::linksIn(const std::string& path) {
  Links links;
  FileSource source(path);
  Expansion expansion(source.size(), limits_);
  Unwrapped input(source, scratch_, limits_, watch_, &expansion);
  readArchive(input, path, expansion, [&links](const ArchiveMember& member, Source& /*bytes*/) {
    if (member.kind == ArchiveMember::Kind::link) links.emplace(member.target, member.name);
  });
  return links;
}

// Archives within archives recurse.
// NOLINTBEGIN(misc-no-recursion)
FileReader::Refusal FileReader::takeBytes(std::string bytes, const SourceFile& from, int depth) {
  if (isPlainlyOneArticle(bytes)) return takeArticle(std::move(bytes), from);
  TextSource source(bytes);
  return takeStream(source, from, depth);
}

FileReader::Refusal FileReader::takeStream(Source& source, const SourceFile& from, int depth) {
  Unwrapped input(source, scratch_, limits_, watch_, &*expansion_);  // NOLINT(bugprone-unchecked-optional-access)
  Window& window = input.window();
  const std::string_view start = input.start();
  if (!input.refusal().empty()) return {input.refusal(), true};
  if (start.empty() && window.ending().fault.empty()) return {"it is empty"};
  if (start.empty()) return {window.ending().fault, true};
  if (isTar(start) || isZip(start))
    return depth < kDeepestArchive ? takeArchive(input, from, depth)
                                   : Refusal{"it is an archive within too many others", true};
  if (!isBatch(start) && !isHistory(start)) {
    const std::string_view format = foreignFormat(start);
    if (format.empty() || start.starts_with("From ")) return takeText(input, from);
    return {"it seems to be " + std::string(format), mayHideNews(start)};
  }
  sink_.beginFile({from.shown, {}, 0}, true);
  if (isBatch(start)) {
    unbatch(input, sink_, limits_);
    return {};
  }
  sink_.remember(window);
  if (!window.ending().fault.empty())
    sink_.damage({window.length(), "", window.ending().fault + "; nothing after that was read"});
  return {};
}

FileReader::Refusal FileReader::takeArchive(Unwrapped& input, const SourceFile& archive, int depth) {
  const Links links = request_.mode.keepNumbers && depth == 0 ? linksIn(archive.shown) : Links{};
  const auto visit = [&](const ArchiveMember& member, Source& source) {
    sink_.checkStop();
    ++report_.files;
    SourceFile from{archive.shown + ":" + member.name, {member.name}, member.modifiedMs};
    for (auto [at, end] = links.equal_range(member.name); at != end; ++at) from.names.push_back(at->second);
    if (member.kind == ArchiveMember::Kind::link) {
      ++report_.links;
    } else {
      count(from, member.kind == ArchiveMember::Kind::file ? takeMember(source, from, depth + 1)
                                                           : Refusal{"it is not a plain file"});
    }
  };
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  const std::string fault = readArchive(input, depth == 0 ? archive.shown : "", *expansion_, visit);
  if (fault.empty()) return {};
  const std::string& beneath = input.window().ending().fault;
  sink_.beginFile({archive.shown, {}, 0}, true);
  sink_.damaged({0, "", fault + (beneath.empty() ? "" : "; " + beneath)}, false);
  return {};
}

FileReader::Refusal FileReader::takeMember(Source& source, const SourceFile& from, int depth) {
  size_t size = 0;
  while (const size_t count = size > kSmallFile ? 0 : source.read(memberStart_.span().subspan(size))) size += count;
  std::string bytes(memberStart_.data(), size);
  if (size <= kSmallFile && !source.ending().cut) return takeBytes(std::move(bytes), from, depth);
  ResumedSource whole(bytes, source);
  return takeStream(whole, from, depth);
}
// NOLINTEND(misc-no-recursion)

}  // namespace tidings
