// POSIX ustar and pax, and GNU tar's long names and large numbers.
#include <algorithm>
#include <filesystem>

#include "article/ascii.h"
#include "transfer/containers.h"

namespace tidings {
namespace {

constexpr size_t kBlock = 512;
constexpr uint64_t kLongestExtension = 32768;

uint64_t tarNumber(std::string_view field) {
  uint64_t value = 0;
  if ((field[0] & 0x80) != 0) {
    for (const char c : field.substr(1)) value = (value << 8) | static_cast<uint8_t>(c);
    return value;
  }
  for (const char c : trim(field.substr(0, field.find('\0')))) value = (value * 8) + static_cast<uint64_t>(c - '0');
  return value;
}

std::string tarText(std::string_view field) { return std::string(field.substr(0, field.find('\0'))); }

std::string normalised(const std::filesystem::path& path) { return path.lexically_normal().relative_path().string(); }

class MemberSource final : public Source {
 public:
  MemberSource(Window& window, uint64_t size) : window_(window), left_(size) {}

  size_t read(std::span<char> into) override {
    if (left_ == 0) return 0;
    const size_t count = window_.at(window_.released(), 1).copy(into.data(), std::min<uint64_t>(into.size(), left_));
    window_.release(window_.released() + count);
    left_ -= count;
    return count;
  }
  [[nodiscard]] Ending ending() const override {
    return left_ == 0 ? Ending{} : Ending{"the archive ends inside it", true};
  }

  // Returns false if the archive ends first.
  bool skipRest() {
    std::array<char, 4096> ignored{};
    while (read(ignored) > 0) {
    }
    return left_ == 0;
  }

 private:
  Window& window_;
  uint64_t left_;
};

// What an extension says of the member after it. A pax record is "LENGTH key=value\n".
void extend(char type, std::string_view text, ArchiveMember& next) {
  if (type == 'L') next.name = tarText(text);
  if (type == 'K') next.target = tarText(text);
  while (type == 'x' && !text.empty()) {
    std::string_view record = takeUntil(text, '\n');
    takeUntil(record, ' ');
    const std::string_view key = takeUntil(record, '=');
    if (key == "path") next.name = record;
    if (key == "linkpath") next.target = record;
    if (key == "size") next.size = parseNumber(record).value_or(0);
  }
}

ArchiveMember memberIn(std::string_view head, ArchiveMember member) {
  const char type = head[156];
  const std::string prefix =
      head.substr(257, 6) == std::string_view("ustar\0", 6) ? tarText(head.substr(345, 155)) : "";
  member.name = normalised(member.name.empty() ? prefix + "/" + tarText(head.substr(0, 100)) : member.name);
  if (member.target.empty()) member.target = tarText(head.substr(157, 100));
  member.target = normalised(type == '2' ? std::filesystem::path(member.name).parent_path() / member.target
                                         : std::filesystem::path(member.target));
  if (member.size == 0) member.size = tarNumber(head.substr(124, 12));
  member.modifiedMs = static_cast<int64_t>(std::min<uint64_t>(tarNumber(head.substr(136, 12)), UINT32_MAX)) * 1000;
  if (type == '0' || type == '\0' || type == '7') member.kind = ArchiveMember::Kind::file;
  if (type == '1' || type == '2') member.kind = ArchiveMember::Kind::link;
  if (type >= '1' && type <= '6') member.size = 0;
  return member;
}

}  // namespace

// By its checksum, since the oldest archives have no magic word.
bool isTar(std::string_view start) {
  if (start.size() < kBlock || start[0] == '\0' || start.substr(0, 148).find('\0') == std::string_view::npos)
    return false;
  uint64_t sum = 0;
  for (size_t i = 0; i < kBlock; ++i) sum += i >= 148 && i < 156 ? ' ' : static_cast<uint8_t>(start[i]);
  return sum == tarNumber(start.substr(148, 8));
}

std::string readTar(Window& window, const MemberVisitor& visit) {
  for (ArchiveMember next;;) {
    const uint64_t offset = window.released();
    const std::string head(window.at(offset, kBlock).substr(0, kBlock));
    if (head.size() == kBlock && head.find_first_not_of('\0') == std::string::npos) return {};
    if (!isTar(head))
      return "the archive is " + std::string(head.size() < kBlock ? "cut short" : "damaged") + " at byte " +
             std::to_string(offset);
    const char type = head[156];
    const ArchiveMember member =
        memberIn(head, type == 'L' || type == 'K' || type == 'x' ? ArchiveMember{} : std::exchange(next, {}));
    window.release(offset + kBlock);
    MemberSource bytes(window, member.size);
    if (type == 'L' || type == 'K' || type == 'x') {
      const size_t size = std::min(member.size, kLongestExtension);
      extend(type, window.at(offset + kBlock, size).substr(0, size), next);
    } else if (type != '5' && type != 'g' && !member.name.ends_with('/')) {
      visit(member, bytes);
    }
    if (!bytes.skipRest() || !MemberSource(window, (kBlock - (member.size % kBlock)) % kBlock).skipRest())
      return "the archive is cut short in " + member.name;
  }
}

}  // namespace tidings
