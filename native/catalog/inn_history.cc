#include "catalog/inn_history.h"

#include <openssl/evp.h>

#include <numeric>

#include "article/ascii.h"
#include "system/bytes.h"
#include "system/crc32c.h"
#include "system/errors.h"

namespace tidings {
namespace {

constexpr std::string_view kInnMagic = "TDNG-INN";
constexpr size_t kInnBuckets = size_t{1} << 16;
constexpr size_t kInnEntriesAtOnce = 16384;

size_t readInnEntries(File& file, uint64_t first, std::span<InnEntry> into) {
  const std::span bytes(reinterpret_cast<char*>(into.data()), into.size_bytes());
  return file.read(sizeof(FileHead) + (first * sizeof(InnEntry)), bytes) / sizeof(InnEntry);
}

}  // namespace

// INN ignores case after the first @, and throughout an ID of the postmaster.
uint64_t innHashOf(std::string_view messageId) {
  std::string id(trim(messageId));
  const size_t at = std::min(id.find('@'), id.size());
  const bool postmaster = at < id.size() && equalsIgnoringCase(std::string_view(id).substr(0, at), "<postmaster");
  for (size_t i = postmaster ? 0 : at; i < id.size(); ++i) id[i] = toLower(id[i]);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  if (EVP_Digest(id.data(), id.size(), digest.data(), nullptr, EVP_md5(), nullptr) != 1)
    throw TryLater("INN's history needs MD5, which OpenSSL refuses here");
  uint64_t hash = 0;
  for (const unsigned char byte : std::span(digest).first(sizeof hash)) hash = (hash << 8) | byte;
  return hash;
}

std::shared_ptr<const InnHistory> InnHistory::open(FileSystem& disk, const std::string& path) {
  auto history = std::make_shared<InnHistory>();
  history->file_ = disk.open(path);
  FileHead head{};
  history->file_->read(0, {reinterpret_cast<char*>(&head), sizeof head});
  if (!bytesOf(head).starts_with(kInnMagic) || head.version != kFormatVersion ||
      head.length + sizeof head != history->file_->size())
    return nullptr;
  history->starts_.resize(kInnBuckets + 1);
  history->prints_.reserve(head.length / sizeof(InnEntry));
  uint32_t checksum = 0;
  history->forEach([&made = *history, &checksum](std::span<const InnEntry> entries) {
    checksum = crc32c(bytesIn(entries), checksum);
    for (const InnEntry& entry : entries) {
      ++made.starts_[(entry.hash >> 48) + 1];
      made.prints_.push_back(static_cast<uint16_t>(entry.hash >> 32));
      made.latest_ = std::max(made.latest_, entry.latest());
    }
  });
  std::partial_sum(history->starts_.begin(), history->starts_.end(), history->starts_.begin());
  return checksum == head.checksum ? history : nullptr;
}

void InnHistory::write(FileSystem& disk, const std::string& path, const Fill& fill) {
  const auto file = disk.create(path);
  FileHead head{{}, kFormatVersion, 0, 0};
  kInnMagic.copy(head.magic.data(), head.magic.size());
  fill([&](std::span<const InnEntry> entries) {
    file->write(sizeof head + head.length, bytesIn(entries));
    head.checksum = crc32c(bytesIn(entries), head.checksum);
    head.length += entries.size_bytes();
  });
  file->write(0, bytesOf(head));
  file->sync();
}

std::optional<InnEntry> InnHistory::find(uint64_t hash) const {
  const size_t bucket = hash >> 48;
  const auto [from, to] = std::equal_range(prints_.begin() + starts_[bucket], prints_.begin() + starts_[bucket + 1],
                                           static_cast<uint16_t>(hash >> 32));
  for (auto at = from; at != to; ++at) {
    InnEntry entry{};
    if (readInnEntries(*file_, static_cast<uint64_t>(at - prints_.begin()), {&entry, 1}) == 1 && entry.hash == hash)
      return entry;
  }
  return std::nullopt;
}

void InnHistory::forEach(const Take& take) const {
  std::vector<InnEntry> entries(kInnEntriesAtOnce);
  for (uint64_t done = 0;;) {
    const size_t count = readInnEntries(*file_, done, entries);
    if (count == 0) return;
    take(std::span(entries).first(count));
    done += count;
  }
}

}  // namespace tidings
