#include "transfer/import.h"

#include <future>

#include "batch/sniff.h"
#include "system/foreign_files.h"
#include "transfer/file_list.h"
#include "transfer/import_sink.h"

namespace tidings {
namespace {

constexpr size_t kFilesAtOnce = 64;
constexpr uint64_t kSmallFile = uint64_t{64}
                                << 10;  // larger ones are streamed, so that reading ahead takes little memory
constexpr int kDeepestArchive = 2;
constexpr auto kMarkEvery = std::chrono::seconds(2);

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

 private:
  ForeignFile file_;
  Ending ending_;
};

struct ReadAhead {
  std::vector<std::string> names;
  int64_t modifiedMs = 0;
  bool small = false;
  std::string bytes;
  std::string error;
};

void readInto(std::string& bytes, uint64_t size, const auto& read) {
  bytes.resize(size);
  size_t done = 0;
  while (const size_t count = done < size ? read(std::span(bytes).subspan(done)) : 0) done += count;
  bytes.resize(done);
}

std::vector<ReadAhead> readAhead(const FileList& listing, size_t first) {
  std::vector<ReadAhead> files(std::min(kFilesAtOnce, listing.size() - first));
  for (ReadAhead& one : files) {
    one.names = listing.namesOf(first++);
    try {
      ForeignFile file(one.names[0]);
      one.modifiedMs = file.modifiedMs;
      one.small = file.size <= kSmallFile;
      if (one.small) readInto(one.bytes, file.size, [&file](std::span<char> into) { return file.read(into); });
    } catch (const TryLater& error) {
      one.error = error.what();
    }
  }
  return files;
}

bool isBatch(std::string_view start) {
  return start.starts_with("#!") && start.substr(0, 16).find("rnews") != std::string_view::npos;
}

// Tells what each file is by its contents, and hands what it holds to the sink. Archives within archives recurse.
// NOLINTBEGIN(misc-no-recursion)
class Importer {
 public:
  Importer(Store& store, const Settings& settings, const Policy& policy, Intake& intake, const ImportRequest& request,
           ImportProgress& progress, Stopwatch& watch)
      : store_(store),
        request_(request),
        progress_(progress),
        watch_(watch),
        limits_(settings.limits),
        sink_(store, settings, policy, intake, request, progress, report_, watch) {
    limits_.uploadBytes = uint64_t{1} << 60;
  }

  ImportReport run() {
    try {
      takeAll();
    } catch (const TryLater& error) {
      makeDurable();
      throw StoppedPartWay(error, std::move(report_));
    }
    makeDurable();
    return std::move(report_);
  }

 private:
  using TarLinks = std::multimap<std::string, std::string>;

  void takeAll() {
    const FileList listing(request_.path, report_);
    progress_.listing = listing.hash();
    progress_.files = listing.size();
    size_t asked = progress_.listing == request_.listing ? std::min<size_t>(request_.filesDone, listing.size()) : 0;
    progress_.filesRead = progress_.filesDurable = report_.filesResumed = asked;
    std::deque<std::future<std::vector<ReadAhead>>> coming;
    for (auto markDue = std::chrono::steady_clock::now() + kMarkEvery; asked < listing.size() || !coming.empty();
         coming.pop_front()) {
      for (; asked < listing.size() && coming.size() < request_.readers; asked += kFilesAtOnce) {
        coming.push_back(std::async(std::launch::async, readAhead, std::cref(listing), asked));
      }
      watch_.enter(Stage::input);
      std::vector<ReadAhead> files = coming.front().get();
      watch_.enter(Stage::parse);
      for (ReadAhead& file : files) takeFile(file);
      sink_.flush();
      filed_ = progress_.filesRead;
      if (std::chrono::steady_clock::now() < markDue) continue;
      makeDurable();
      markDue = std::chrono::steady_clock::now() + kMarkEvery;
    }
  }

  void makeDurable() {
    const During syncing(watch_, Stage::sync);
    store_.awaitDurable();
    progress_.filesDurable = std::max(filed_, report_.filesResumed);
  }

  void takeFile(ReadAhead& file) {
    const SourceFile from{file.names[0], std::move(file.names), file.modifiedMs};
    std::optional<FileSource> source;
    try {
      if (file.error.empty() && !file.small) source.emplace(from.shown);
    } catch (const TryLater& error) {
      file.error = error.what();
    }
    if (!file.error.empty()) {
      report_.skipFile(from.shown, file.error);
    } else {
      count(from, source ? takeStream(*source, from, 0) : takeBytes(std::move(file.bytes), from, 0));
    }
    ++progress_.filesRead;
  }

  void count(const SourceFile& from, std::string refusal) {
    if (refusal.empty()) ++report_.filesRead;
    if (!refusal.empty()) report_.skipFile(from.shown, std::move(refusal));
  }

  // These return why the file is skipped, or nothing.
  std::string takeBytes(std::string bytes, const SourceFile& from, int depth) {
    if (startsWithHeader(bytes) && !isMailbox(bytes)) return takeArticle(std::move(bytes), from);
    TextSource source(bytes);
    return takeStream(source, from, depth);
  }

  std::string takeArticle(std::string bytes, const SourceFile& from) {
    sink_.from = from;
    const std::string start = quoted(trim(std::string_view(bytes).substr(0, std::min<size_t>(bytes.find('\n'), 40))));
    return sink_.take(std::move(bytes)) ? "" : "it is no article, batch or archive; it starts " + start;
  }

  std::string takeStream(Source& source, const SourceFile& from, int depth) {
    Unwrapped input(source, store_.scratch(), limits_, watch_);
    Window& window = input.window();
    const std::string_view start = input.start();
    sink_.from = {from.shown, {}, 0};
    if (!input.refusal().empty()) return input.refusal();
    if (start.empty()) return window.ending().fault.empty() ? "it is empty" : window.ending().fault;
    if (isTar(start))
      return depth < kDeepestArchive ? takeTar(window, from, depth) : "it is an archive within too many others";
    if (isBatch(start)) {
      unbatch(input, sink_, limits_);
    } else if (isMailbox(start) || isHistory(start)) {
      isHistory(start) ? sink_.remember(window) : takeMailbox(window);
      if (!window.ending().fault.empty())
        sink_.damage({window.length(), "", window.ending().fault + "; nothing after that was read"});
    } else if (const std::string_view format = foreignFormat(start); !format.empty() && !start.starts_with("From ")) {
      return "it seems to be " + std::string(format);
    } else {
      const size_t most = 2 * limits_.articleBytes;
      const std::string_view bytes = window.at(window.released(), most + 1);
      if (bytes.size() <= most && window.ending().cut) return "it is incomplete: " + window.ending().fault;
      return takeArticle(std::string(bytes.substr(0, most + 4)), from);
    }
    return {};
  }

  void takeMailbox(Window& window) {
    readMailbox(window, 2 * limits_.articleBytes, [&](std::string text, bool whole) {
      const std::string id(whole ? "" : findMessageId(text));
      if (!whole || !sink_.take(std::move(text))) {
        sink_.damage({window.released(), id,
                      whole ? "the message that ends here is no article" : "the file ends inside an article"});
      }
    });
  }

  // A link may come long after its file, so to keep numbers the archive is read twice.
  TarLinks linksInTar(const std::string& path) {
    TarLinks links;
    FileSource source(path);
    Unwrapped input(source, store_.scratch(), limits_, watch_);
    readTar(input.window(), [&links](const TarMember& member, Source& /*bytes*/) {
      if (member.kind == TarMember::Kind::link) links.emplace(member.target, member.name);
    });
    return links;
  }

  std::string takeTar(Window& window, const SourceFile& archive, int depth) {
    const TarLinks links = request_.mode.keepNumbers && depth == 0 ? linksInTar(archive.shown) : TarLinks{};
    const std::string fault = readTar(window, [&](const TarMember& member, Source& source) {
      ++report_.files;
      SourceFile from{archive.shown + ":" + member.name, {member.name}, member.modifiedMs};
      for (auto [at, end] = links.equal_range(member.name); at != end; ++at) from.names.push_back(at->second);
      if (member.kind == TarMember::Kind::link) {
        ++report_.links;
      } else {
        count(from, member.kind == TarMember::Kind::file ? takeMember(source, member.size, from, depth + 1)
                                                         : "it is not a plain file");
      }
    });
    sink_.from = {archive.shown, {}, 0};
    if (!fault.empty())
      sink_.damage(
          {window.released(), "", fault + (window.ending().fault.empty() ? "" : "; " + window.ending().fault)});
    return {};
  }

  std::string takeMember(Source& source, uint64_t size, const SourceFile& from, int depth) {
    if (size > kSmallFile) return takeStream(source, from, depth);
    std::string bytes;
    readInto(bytes, size, [&source](std::span<char> into) { return source.read(into); });
    return bytes.size() < size ? "the archive ends inside it" : takeBytes(std::move(bytes), from, depth);
  }

  Store& store_;
  const ImportRequest& request_;
  ImportProgress& progress_;
  Stopwatch& watch_;
  Limits limits_;
  ImportReport report_;
  ImportSink sink_;
  uint64_t filed_ = 0;  // files whose articles are all in the log
};
// NOLINTEND(misc-no-recursion)

}  // namespace

ImportReport importNews(Store& store, const Settings& settings, const Policy& policy, Intake& intake,
                        const ImportRequest& request, ImportProgress& progress, Stopwatch& watch) {
  return Importer(store, settings, policy, intake, request, progress, watch).run();
}

}  // namespace tidings
