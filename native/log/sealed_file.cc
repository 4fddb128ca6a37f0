#include "log/sealed_file.h"

#include "system/bytes.h"
#include "system/crc32c.h"
#include "system/errors.h"

namespace tidings {

std::string sealFor(std::string_view magic, std::string_view payload, uint32_t version) {
  FileHead head{{}, version, crc32c(payload), payload.size()};
  magic.copy(head.magic.data(), head.magic.size());
  return std::string(bytesOf(head));
}

std::optional<std::string_view> unseal(std::string_view magic, std::string_view bytes, const std::string& path,
                                       uint32_t version) {
  if (bytes.size() < sizeof(FileHead) || !bytes.starts_with(magic)) return std::nullopt;
  const auto head = load<FileHead>(bytes.data());
  if (head.version > version) {
    // No checksum covers the version, so one that no release would write is taken for damage.
    if (head.version > kHighestVersion || std::has_single_bit(head.version ^ version)) return std::nullopt;
    throw BadData(path + " has format version " + std::to_string(head.version) + ", and this Tidings reads up to " +
                  std::to_string(version) + "; run the later release that wrote it");
  }
  return unsealVersion(magic, bytes, version);
}

std::optional<std::string_view> unsealVersion(std::string_view magic, std::string_view bytes, uint32_t version) {
  if (bytes.size() < sizeof(FileHead) || !bytes.starts_with(magic)) return std::nullopt;
  const auto head = load<FileHead>(bytes.data());
  if (head.version != version) return std::nullopt;
  const std::string_view payload = bytes.substr(sizeof head, head.length);
  if (payload.size() != head.length || crc32c(payload) != head.checksum) return std::nullopt;
  return payload;
}

void writeSealed(FileSystem& disk, const std::string& path, std::string_view magic, std::string_view payload,
                 size_t copies, uint32_t version) {
  const auto file = disk.create(path);
  const std::string head = sealFor(magic, payload, version);
  for (size_t at = 0; copies > 0; --copies, at += head.size() + payload.size()) {
    file->write(at, head);
    file->write(at + head.size(), payload);
  }
  file->sync();
}

void replaceSealed(FileSystem& disk, const std::string& folder, const std::string& name, std::string_view magic,
                   std::string_view payload, size_t copies, uint32_t version) {
  const std::string path = folder + "/" + name;
  writeSealed(disk, path + ".new", magic, payload, copies, version);
  disk.rename(path + ".new", path);
  disk.syncFolder(folder);
}

}  // namespace tidings
