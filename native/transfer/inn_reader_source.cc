// INN's reader port: LISTGROUP for each group, and then ARTICLE commands, pipelined.
#include "transfer/inn_source.h"

namespace tidings {
namespace {

class InnReaderSource final : public InnSource {
 public:
  InnReaderSource(Wire& wire, const Limits& limits) : wire_(wire), mostBytes_(limits.articleBytes) {}

  Listing list(const InnGroup& group) override {
    Listing listing;
    if (group.low > group.high) return listing;
    wire_.out += "LISTGROUP " + group.name + "\r\n";
    const std::string reply = nextLine();
    if (reply.starts_with("480") || reply.starts_with("483") || !(reply.starts_with("211") || isRefusal(reply)))
      throw Hangup("it answered LISTGROUP with " + tidings::quoted(reply));
    if (isRefusal(reply)) {
      listing.failure = "INN does not show it to this reader: " + tidings::quoted(reply);
      return listing;
    }
    for (std::string line; (line = nextLine()) != ".";) {
      const std::optional<uint64_t> number = parseNumber(trim(line));
      if (!number || listing.numbers.size() > kMostListed)
        throw Hangup("its list of numbers has " + tidings::quoted(line));
      listing.numbers.push_back(*number);
    }
    listing.complete = true;
    return listing;
  }

  void fetch(const InnGroup& /*group*/, std::span<const uint64_t> numbers, const Receiver& receiver) override {
    // The sink's articles lie in the inbox, which a read may move.
    const auto await = [&](const auto& ready) {
      for (;;) {
        if (const auto result = ready()) return *result;
        receiver.sink.flush();
        wire_.send(SIZE_MAX);
        wire_.need();
      }
    };
    for (size_t asked = 0, done = 0; done < numbers.size(); ++done) {
      if (asked - done <= kMostAhead / 2) {
        for (; asked < std::min(numbers.size(), done + kMostAhead); ++asked)
          wire_.out += "ARTICLE " + std::to_string(numbers[asked]) + "\r\n";
      }
      const std::string_view reply = await([this] { return wire_.in.peekLine(); });
      wire_.in.dropLine();
      if (isRefusal(reply)) {
        const bool gone = reply.starts_with("423") || reply.starts_with("430");
        receiver.miss(numbers[done], gone ? "" : "INN would not give it: " + tidings::quoted(reply));
        continue;
      }
      if (!reply.starts_with("220")) throw Hangup("it answered ARTICLE with " + tidings::quoted(reply));
      const Inbox::Block block = await([this] { return wire_.in.takeBlock(mostBytes_); });
      receiver.begin(numbers[done]);
      if (block.size > block.bytes.size()) {
        receiver.sink.oversize("", block.size);
      } else {
        receiver.sink.article(block.bytes, false);
      }
    }
    receiver.sink.flush();
  }

 private:
  static constexpr size_t kMostAhead = 512;
  static constexpr size_t kMostListed = 200'000'000;

  // After which the connection goes on.
  static bool isRefusal(std::string_view reply) {
    const uint64_t code = parseNumber(takeWord(reply)).value_or(0);
    return code > 400 && code < 600;
  }

  std::string nextLine() {
    if (!wire_.out.empty()) wire_.send(0);
    std::string line(wire_.awaitLine());
    wire_.in.dropLine();
    return line;
  }

  Wire& wire_;
  const size_t mostBytes_;
};

}  // namespace

std::unique_ptr<InnSource> innReaderSource(Wire& wire, const Limits& limits) {
  return std::make_unique<InnReaderSource>(wire, limits);
}

}  // namespace tidings
