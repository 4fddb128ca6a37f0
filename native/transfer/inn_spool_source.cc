// A tradspool: a folder for each group, and in it a file for each article, named by its number.
#include <deque>
#include <filesystem>
#include <future>

#include "transfer/inn_source.h"

namespace tidings {
namespace {

namespace fs = std::filesystem;

class InnSpoolSource final : public InnSource {
 public:
  InnSpoolSource(InnSpool spool, const Limits& limits, InnHistoryText* history)
      : spool_(std::move(spool)), mostBytes_((2 * limits.articleBytes) + 4), history_(history) {}

  Listing list(const InnGroup& group) override {
    Listing listing;
    std::error_code error;
    for (fs::directory_iterator at(folderOf(group), error); !error && at != fs::directory_iterator();
         at.increment(error)) {
      std::error_code dangling;
      const std::optional<uint64_t> number = parseNumber(at->path().filename().native());
      if (number && at->is_regular_file(dangling)) listing.numbers.push_back(*number);
    }
    if (error && error != std::errc::no_such_file_or_directory)
      listing.failure = "its folder cannot be read: " + error.message();
    listing.complete = !error && spool_.holdsAll;
    return listing;
  }

  void fetch(const InnGroup& group, std::span<const uint64_t> numbers, const Receiver& receiver) override {
    const std::string folder = folderOf(group);
    const auto readSome = [&](std::span<const uint64_t> some) {
      std::vector<Read> files;
      for (const uint64_t number : some) files.push_back(read(folder, number, kMostReadAhead));
      return files;
    };
    for (std::deque<std::future<std::vector<Read>>> coming; !numbers.empty() || !coming.empty(); coming.pop_front()) {
      while (!numbers.empty() && coming.size() < spool_.readers) {
        const std::span<const uint64_t> some = numbers.first(std::min(kFilesPerReader, numbers.size()));
        coming.push_back(std::async(coming.empty() ? std::launch::deferred : std::launch::async, readSome, some));
        numbers = numbers.subspan(some.size());
      }
      for (Read& file : coming.front().get()) take(group, folder, std::move(file), receiver);
    }
    receiver.sink.flush();
  }

 private:
  static constexpr size_t kFilesPerReader = 64;
  static constexpr uint64_t kMostReadAhead = uint64_t{64} << 10;
  static constexpr int64_t kJustWrittenMs = 3000;

  struct Read {
    uint64_t number = 0;
    std::string bytes;
    bool whole = true;
    int64_t modifiedMs = 0;
    std::string failure;
    bool gone = false;
  };

  [[nodiscard]] std::string folderOf(const InnGroup& group) const {
    std::string path = group.name;
    std::ranges::replace(path, '.', '/');
    return spool_.folder + "/" + path + "/";
  }

  // Where it cannot make a hard link for a crosspost, INN makes a symbolic one. No other is followed.
  [[nodiscard]] std::string realPathOf(const std::string& path) const {
    std::error_code error;
    if (!fs::is_symlink(path, error)) return path;
    const std::string target = fs::read_symlink(path, error);
    const std::string named = (fs::path(path).parent_path() / target).lexically_normal();
    return named.starts_with(spool_.folder + "/") ? named : path;
  }

  [[nodiscard]] Read read(const std::string& folder, uint64_t number, uint64_t mostBytes) const {
    const std::string path = folder + std::to_string(number);
    Read result;
    result.number = number;
    try {
      std::optional<ForeignFile> file;
      try {
        file.emplace(path);
      } catch (const TryLater&) {
        file.emplace(realPathOf(path));
      }
      result.modifiedMs = file->modifiedMs;
      result.whole = file->size <= mostBytes;
      result.bytes.resize(std::min(file->size, mostBytes));
      size_t done = 0;
      while (const size_t count = file->read(std::span(result.bytes).subspan(done))) {
        done += count;
        if (done == result.bytes.size()) break;
      }
      result.bytes.resize(done);
    } catch (const TryLater& error) {
      std::error_code unknown;
      result.failure = error.what();
      result.gone = !fs::exists(path, unknown) && !unknown;
    }
    return result;
  }

  void take(const InnGroup& group, const std::string& folder, Read file, const Receiver& receiver) const {
    // INN adds an article to history once its file is whole.
    const bool fresh = file.number > group.high && systemClock() - file.modifiedMs < kJustWrittenMs;
    if (fresh && history_ != nullptr && !history_->arrivalOf(findMessageId(file.bytes))) {
      receiver.miss(file.number, "INN was still taking it; migrate again");
      return;
    }
    if (fresh || !file.whole) file = read(folder, file.number, mostBytes_);
    if (!file.failure.empty()) {
      receiver.miss(file.number, file.gone ? "" : file.failure);
      return;
    }
    receiver.begin(file.number);
    receiver.sink.from.modifiedMs = file.modifiedMs;
    if (!receiver.sink.take(std::move(file.bytes))) receiver.miss(file.number, "its file holds no article");
  }

  const InnSpool spool_;
  const uint64_t mostBytes_;  // enough to tell that an article with CRLF is too big
  InnHistoryText* history_;
};

}  // namespace

std::unique_ptr<InnSource> innSpoolSource(InnSpool spool, const Limits& limits, InnHistoryText* history) {
  return std::make_unique<InnSpoolSource>(std::move(spool), limits, history);
}

}  // namespace tidings
