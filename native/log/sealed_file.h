// The envelope of every file in the store: a magic number, a format version and a checksum.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "log/format.h"
#include "system/file_system.h"

namespace tidings {

// The FileHead for a payload. `magic` is eight bytes.
std::string sealFor(std::string_view magic, std::string_view payload, uint32_t version = kFormatVersion);

// The payload at the start of `bytes`, or nothing if it is damaged. Throws BadData if a later version wrote it.
std::optional<std::string_view> unseal(std::string_view magic, std::string_view bytes, const std::string& path,
                                       uint32_t version = kFormatVersion);
// The same, but any other version only gives nothing.
std::optional<std::string_view> unsealVersion(std::string_view magic, std::string_view bytes, uint32_t version);

// Writes and syncs the file, but not its folder.
void writeSealed(FileSystem& disk, const std::string& path, std::string_view magic, std::string_view payload,
                 size_t copies = 1, uint32_t version = kFormatVersion);

// After a crash the file is the old one or the new one; after a return, the new one.
void replaceSealed(FileSystem& disk, const std::string& folder, const std::string& name, std::string_view magic,
                   std::string_view payload, size_t copies = 1, uint32_t version = kFormatVersion);

}  // namespace tidings
