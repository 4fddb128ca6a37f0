// Takes bytes from a loopback socket to a synced file in several ways, and prints "way real user sys" in seconds for
// each. Usage: floor INPUT FOLDER PIECES. Each of the PIECES equal parts is synced and answered before the next is
// sent. No file is deleted, so that no way is given pages of the cache that an earlier one has just freed.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "../system_calls.h"

namespace {

constexpr size_t kBlock = 4096;
constexpr size_t kMega = 1 << 20;
constexpr size_t kDropBehind = 8 * kMega;

enum class Cache { kKept, kWrittenEarly, kDropped, kBypassed };
/** Only kWrittenBefore is prepared outside the timed part, as a server might do while it is idle. */
enum class Space { kGrown, kAllocated, kWrittenBefore };

struct Way {
  const char* name;
  Cache cache;
  Space space;
  size_t writeBytes = kMega;
  size_t threads = 1;
};

constexpr std::array kWaysForOnePiece = {
    Way{"cached", Cache::kKept, Space::kGrown},
    Way{"cached-early", Cache::kWrittenEarly, Space::kAllocated},
    Way{"dropped", Cache::kDropped, Space::kAllocated},
    Way{"dropped-2-threads", Cache::kDropped, Space::kAllocated, kMega, 2},
    Way{"direct-2-threads", Cache::kBypassed, Space::kAllocated, kMega, 2},
    Way{"direct-4-threads", Cache::kBypassed, Space::kAllocated, 2 * kMega, 4},
};

constexpr std::array kWaysForManyPieces = {
    Way{"cached", Cache::kKept, Space::kGrown},
    Way{"cached-overwrite", Cache::kKept, Space::kWrittenBefore},
    Way{"cached-early-overwrite", Cache::kWrittenEarly, Space::kWrittenBefore, kMega / 8},
    Way{"direct", Cache::kBypassed, Space::kAllocated},
    Way{"direct-overwrite", Cache::kBypassed, Space::kWrittenBefore},
};

size_t inBlocks(size_t bytes) { return (bytes + kBlock - 1) / kBlock * kBlock; }

char* mapped(size_t bytes, int protection, int flags, int file) {
  void* memory = mmap(nullptr, bytes, protection, flags | MAP_PRIVATE | MAP_POPULATE, file, 0);
  check(memory != MAP_FAILED, "mmap");
  return static_cast<char*>(memory);
}

/** In the file, each piece starts at a block. */
struct Input {
  const char* bytes;
  size_t pieces;
  size_t pieceBytes;

  [[nodiscard]] std::string_view piece(size_t index) const { return {bytes + (index * pieceBytes), pieceBytes}; }
  [[nodiscard]] size_t offsetOf(size_t index) const { return index * inBlocks(pieceBytes); }
};

/** Sends each piece when it is asked for by a byte, from a process of its own, whose CPU time is not counted. */
int connectSender(const Input& input) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* name = reinterpret_cast<sockaddr*>(&address);
  check(bind(listener, name, size) == 0 && listen(listener, 1) == 0 && getsockname(listener, name, &size) == 0,
        "listen");
  const pid_t child = fork();
  check(child >= 0, "fork");
  if (child == 0) {
    const int receiver = connectTo(ntohs(address.sin_port));
    madvise(const_cast<char*>(input.bytes), input.pieces * input.pieceBytes, MADV_POPULATE_READ);
    writeAll(receiver, "!");
    char asked = 0;
    for (size_t i = 0; read(receiver, &asked, 1) == 1; ++i) writeAll(receiver, input.piece(i % input.pieces));
    std::_Exit(0);
  }
  const int sender = accept(listener, nullptr, nullptr);
  char ready = 0;
  check(read(sender, &ready, 1) == 1, "accept");
  turnOn(sender, TCP_NODELAY);
  return sender;
}

class Receiver {
 public:
  Receiver(int sender, int file, const Way& way)
      : sender_(sender),
        file_(file),
        way_(way),
        buffers_(mapped(way.threads * way.writeBytes, PROT_READ | PROT_WRITE, MAP_ANONYMOUS, -1)) {}

  void takePiece(size_t offset, size_t bytes) {
    next_ = offset;
    end_ = offset + bytes;
    writeAll(sender_, "?");
    {
      std::vector<std::jthread> others;
      for (size_t i = 1; i < way_.threads; ++i)
        others.emplace_back([this, i] { copy(buffers_ + (i * way_.writeBytes)); });
      copy(buffers_);
    }
    check(fdatasync(file_) == 0, "sync");
  }

 private:
  /** The threads take turns at the socket, so that one reads while the others write. */
  void copy(char* buffer) {
    for (std::unique_lock turn(reading_); next_ < end_; turn.lock()) {
      const size_t at = next_;
      const size_t bytes = std::min(way_.writeBytes, end_ - at);
      check(recv(sender_, buffer, bytes, MSG_WAITALL) == static_cast<ssize_t>(bytes), "receive");
      next_ += bytes;
      turn.unlock();
      store(buffer, static_cast<off_t>(at), static_cast<off_t>(inBlocks(bytes)));
    }
  }

  void store(const char* buffer, off_t at, off_t bytes) const {
    check(pwrite(file_, buffer, static_cast<size_t>(bytes), at) == bytes, "write");
    if (way_.cache == Cache::kKept || way_.cache == Cache::kBypassed) return;
    sync_file_range(file_, at, bytes, SYNC_FILE_RANGE_WRITE);
    const off_t behind = at - static_cast<off_t>(kDropBehind);
    if (way_.cache != Cache::kDropped || behind < 0) return;
    sync_file_range(file_, behind, bytes, SYNC_FILE_RANGE_WRITE_AND_WAIT);
    posix_fadvise(file_, behind, bytes, POSIX_FADV_DONTNEED);
  }

  int sender_;
  int file_;
  Way way_;
  char* buffers_;
  std::mutex reading_;
  size_t next_ = 0;
  size_t end_ = 0;
};

void fillWithZeros(int file, size_t bytes) {
  // A block at a time would be slow by direct I/O. Through the cache, a longer write could make pages that are larger
  // than a piece, and each of those would be written whole.
  const size_t step = (fcntl(file, F_GETFL) & O_DIRECT) != 0 ? kMega : kBlock;
  const char* zeros = mapped(step, PROT_READ, MAP_ANONYMOUS, -1);
  for (size_t at = 0; at < bytes; at += step) writeAll(file, {zeros, step});
  check(fsync(file) == 0, "sync");
}

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
}

/** False if the file system has no direct I/O, and the way needs it. */
bool time(const Way& way, const Input& input, int sender, const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  check(file >= 0, path.c_str());
  if (way.cache == Cache::kBypassed && fcntl(file, F_SETFL, O_DIRECT) != 0) return false;
  if (way.space == Space::kWrittenBefore) fillWithZeros(file, input.offsetOf(input.pieces));
  Receiver receiver(sender, file, way);
  sync();
  rusage before{};
  rusage after{};
  getrusage(RUSAGE_SELF, &before);
  const double start = secondsOn(CLOCK_MONOTONIC);
  if (way.space == Space::kAllocated) fallocate(file, 0, 0, static_cast<off_t>(input.offsetOf(input.pieces)));
  for (size_t i = 0; i < input.pieces; ++i) receiver.takePiece(input.offsetOf(i), input.pieceBytes);
  const double real = secondsOn(CLOCK_MONOTONIC) - start;
  getrusage(RUSAGE_SELF, &after);
  std::printf("%s %f %f %f\n", way.name, real, secondsOf(after.ru_utime) - secondsOf(before.ru_utime),
              secondsOf(after.ru_stime) - secondsOf(before.ru_stime));
  close(file);
  return true;
}

void verify(const Input& input, const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY);
  const size_t size = input.offsetOf(input.pieces);
  char* stored = mapped(size, PROT_READ, 0, file);
  for (size_t i = 0; i < input.pieces; ++i)
    check(input.piece(i) == std::string_view(stored + input.offsetOf(i), input.pieceBytes),
          "the file is not the input");
  munmap(stored, size);
  close(file);
}

}  // namespace

int main(int count, char** words) {
  check(count == 4, "usage: floor INPUT FOLDER PIECES");
  const size_t size = std::filesystem::file_size(words[1]);
  const size_t pieces = std::stoul(words[3]);
  check(size % pieces == 0, "the pieces are not equal");
  const Input input{mapped(size, PROT_READ, 0, open(words[1], O_RDONLY)), pieces, size / pieces};
  const int sender = connectSender(input);
  std::vector<std::string> written;
  for (const Way& way : pieces == 1 ? std::span<const Way>(kWaysForOnePiece) : kWaysForManyPieces) {
    const std::string path = std::string(words[2]) + '/' + way.name;
    if (time(way, input, sender, path)) written.push_back(path);
  }
  close(sender);
  wait(nullptr);
  for (const std::string& path : written) verify(input, path);
}
