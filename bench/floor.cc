// Writes a file's bytes to new files, synced, in several ways, and prints "way real user sys" in seconds for each.
// Usage: floor INPUT FOLDER PIECES, where each of the PIECES equal parts is synced before the next is written.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace {

struct Way {
  const char* name;
  size_t writeBytes;
  bool earlyWriteback;
  bool allocate;
};

constexpr std::array kWays = {Way{"plain", 1 << 20, false, false}, Way{"early-1M", 1 << 20, true, false},
                              Way{"early-4M", 4 << 20, true, false}, Way{"allocated-early-1M", 1 << 20, true, true}};

void check(bool succeeded, const char* what) {
  if (succeeded) return;
  std::perror(what);
  std::_Exit(1);
}

void writeSynced(int file, std::string_view bytes, size_t from, size_t to, const Way& way) {
  for (size_t at = from; at < to;) {
    const ssize_t count = pwrite(file, bytes.data() + at, std::min(way.writeBytes, to - at), static_cast<off_t>(at));
    check(count > 0, "write");
    if (way.earlyWriteback) sync_file_range(file, static_cast<off_t>(at), count, SYNC_FILE_RANGE_WRITE);
    at += static_cast<size_t>(count);
  }
  check(fdatasync(file) == 0, "sync");
}

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

void time(const Way& way, std::string_view bytes, const std::string& path, size_t pieces) {
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_SELF, &before);
  const auto start = std::chrono::steady_clock::now();
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  check(file >= 0, path.c_str());
  if (way.allocate) posix_fallocate(file, 0, static_cast<off_t>(bytes.size()));
  for (size_t i = 0; i < pieces; ++i)
    writeSynced(file, bytes, bytes.size() * i / pieces, bytes.size() * (i + 1) / pieces, way);
  const std::chrono::duration<double> real = std::chrono::steady_clock::now() - start;
  getrusage(RUSAGE_SELF, &after);
  std::printf("%s %f %f %f\n", way.name, real.count(), secondsOf(after.ru_utime) - secondsOf(before.ru_utime),
              secondsOf(after.ru_stime) - secondsOf(before.ru_stime));
  close(file);
  unlink(path.c_str());
  sync();
}

}  // namespace

int main(int count, char** words) {
  check(count == 4, "usage: floor INPUT FOLDER PIECES");
  std::string bytes(std::filesystem::file_size(words[1]), '\0');
  check(std::ifstream(words[1]).read(bytes.data(), static_cast<std::streamsize>(bytes.size())).good(), words[1]);
  for (const Way& way : kWays) time(way, bytes, std::string(words[2]) + "/floor", std::stoul(words[3]));
}
