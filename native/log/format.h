// Every fixed layout that reaches the disk. docs/formats.md describes the files they are in.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "system/siphash.h"

namespace tidings {

// A later version must differ from each earlier one in at least two bits, so that rot cannot be taken for it.
constexpr uint32_t kFormatVersion = 1;
// Of a compressed segment, and of the identity of a store that has had one. Earlier releases refuse both.
constexpr uint32_t kCompressedVersion = 2;
constexpr uint32_t kHighestVersion = 255;

// Opens every file of the store.
struct FileHead {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t checksum;  // of the `length` bytes that follow
  uint64_t length;
};
static_assert(sizeof(FileHead) == 24);

struct Identity {
  Hash128 key;     // hashes Message-IDs, salts segments and signs cursors
  uint64_t epoch;  // tells this store's cursors from those of any other

  // Tells stores apart without giving the key away. It outlasts epochs.
  [[nodiscard]] uint64_t publicId() const { return siphash(key, "store").low; }
};
static_assert(sizeof(Identity) == 24);

constexpr std::string_view kSegmentMagic = "TDNG-LOG";

struct SegmentHead {
  Hash128 key;
  uint32_t number;
  uint32_t salt;
};
constexpr uint32_t kFirstRecordOffset = sizeof(FileHead) + sizeof(SegmentHead);
static_assert(kFirstRecordOffset == 48);

// One zstd frame of a compressed segment. It starts where the one before it ends.
struct BlockEntry {
  uint32_t end;        // in the plain segment
  uint32_t storedEnd;  // among the frames
  uint32_t checksum;   // of the frame
};
static_assert(sizeof(BlockEntry) == 12);

// The file of a compressed segment is this in an envelope, the index, the frames, the index again, and this again.
// The index is a BlockEntry for each frame, and then the dictionary.
struct CompressedHead {
  static constexpr uint64_t kSealedBytes = sizeof(FileHead) + 48;

  SegmentHead segment;
  uint32_t length;     // of the plain segment
  uint32_t keptBytes;  // of the records of articles that are not erased
  uint32_t blocks;
  uint32_t dictionaryBytes;
  uint32_t blockBytes;  // of all the frames
  uint32_t indexChecksum;

  [[nodiscard]] uint64_t indexBytes() const { return (blocks * sizeof(BlockEntry)) + dictionaryBytes; }
  [[nodiscard]] uint64_t blocksAt() const { return kSealedBytes + indexBytes(); }
  [[nodiscard]] uint64_t secondIndexAt() const { return blocksAt() + blockBytes; }
  [[nodiscard]] uint64_t fileBytes() const { return secondIndexAt() + blocksAt(); }
};
static_assert(sizeof(FileHead) + sizeof(CompressedHead) == CompressedHead::kSealedBytes);

// A place in the log. Segments are numbered from 1.
struct Position {
  uint32_t segment = 1;
  uint32_t offset = kFirstRecordOffset;
  auto operator<=>(const Position&) const = default;
};

// How far the log has been synced. It is kept outside the log, so that a start can tell if the log's end has been lost.
struct LogEnd {
  Position position;
  uint64_t nextSequence = 1;  // of articles before that position
};
static_assert(sizeof(LogEnd) == 16);

enum class RecordType : uint16_t {
  commit = 1,  // the Position up to which the log had been synced
  article = 2,
  groups = 3,
  sites = 4,
  acknowledgement = 5,
  marks = 6,        // an array of Mark
  moved = 7,        // an article record, copied whole out of a segment that is to be deleted
  drop = 8,         // an Acknowledgement, for articles that an operator took out of a feed
  requeue = 9,      // a site (64 bits), then rising sequence numbers
  remembered = 10,  // an array of Remembered
};

struct RecordHead {
  static constexpr uint16_t kErased = 1;  // of an article that had gone when its segment was compressed

  uint32_t length;  // of the payload; zeros then pad the record to a multiple of 8
  RecordType type;
  uint16_t flags;
  uint32_t payloadChecksum;
  uint32_t headChecksum;  // of the fields above, salted with the segment and the offset
};
static_assert(sizeof(RecordHead) == 16);

constexpr size_t recordSize(size_t payload) { return sizeof(RecordHead) + ((payload + 7) & ~size_t{7}); }

// An article's place in one group.
struct Link {
  static constexpr uint32_t kGone = uint32_t{1} << 31;

  uint32_t groupAndGone;
  std::array<uint32_t, 2> halves;

  static Link to(uint32_t group, uint64_t number) {
    return {group, {static_cast<uint32_t>(number), static_cast<uint32_t>(number >> 32)}};
  }
  [[nodiscard]] uint32_t group() const { return groupAndGone & ~kGone; }
  [[nodiscard]] bool gone() const { return (groupAndGone & kGone) != 0; }
  [[nodiscard]] uint64_t number() const { return halves[0] | (uint64_t{halves[1]} << 32); }
};
static_assert(sizeof(Link) == 12);

// `group` must be among the links.
inline uint64_t numberIn(std::span<const Link> links, uint32_t group) {
  return std::ranges::find(links, group, &Link::group)->number();
}

// Followed by the set of sites, the links, the source, the peer, `extraBytes` and the article.
struct ArticleHead {
  static constexpr uint32_t kSalvaged = 1;
  static constexpr uint32_t kModerated = 2;
  static constexpr uint32_t kControl = 4;
  static constexpr uint32_t kJunked = 8;
  static constexpr uint32_t kImported = 16;      // so its Path was left alone, and it was not fed on
  static constexpr uint32_t kFromInn = 2048;     // imported by a migration
  static constexpr uint32_t kRenumbered = 4096;  // likewise, but not under all of the numbers that INN had given it
  static constexpr uint32_t kGroupControl = 32;  // a newgroup, rmgroup or checkgroups that is to be considered
  static constexpr uint32_t kAliased = 1024;     // Path has the site's alias after its name

  uint64_t sequence;
  Hash128 id;
  int64_t arrivalMs;
  int64_t date;
  int64_t expires;  // 0 if absent or unreadable
  uint64_t run;
  uint32_t sysRevision;
  uint32_t activeRevision;
  uint32_t size;
  uint32_t flags;
  uint16_t siteWords;
  uint16_t linkCount;
  uint8_t sourceBytes;
  uint8_t peerBytes;
  uint16_t extraBytes;  // see Extras
};
static_assert(sizeof(ArticleHead) == 80);

// A Message-ID from another site's history, with no article.
struct Remembered {
  uint64_t sequence;
  Hash128 id;
  int64_t arrival;  // in seconds
};
static_assert(sizeof(Remembered) == 32);

// A line of INN's history. Times are seconds since 1970.
struct InnEntry {
  uint64_t hash;  // the first half of INN's, read with its first byte highest
  uint32_t arrival;
  uint32_t date;  // 0 if unknown

  // Its ID is forgotten so long after this as explist says.
  [[nodiscard]] int64_t latest() const { return std::max(arrival, date); }
};
static_assert(sizeof(InnEntry) == 16);

// The articles of one feed with sequence numbers in [from, to) have been delivered.
struct Acknowledgement {
  uint64_t from;
  uint64_t to;
  uint64_t site;
};
static_assert(sizeof(Acknowledgement) == 24);

enum class State : uint16_t {
  live = 0,       // in at least one group
  lost = 1,       // its record is damaged, so its ID may be accepted again
  forgotten = 2,  // dropped from history at the next checkpoint
  held = 3,       // in no group, but kept for a feed
  expired = 4,
  removed = 5,    // by an operator
  evicted = 6,    // before its time, to make room
  cancelled = 7,  // or superseded
};

constexpr bool keepsBytes(State state) { return state == State::live || state == State::held; }

constexpr std::string_view nameOf(State state) {
  constexpr std::array<std::string_view, 8> kNames = {"live",    "lost",    "forgotten", "held",
                                                      "expired", "removed", "evicted",   "cancelled"};
  return kNames.at(static_cast<size_t>(state));
}

// A change to one history entry. With the state `live`, only the link in `group` goes; with any other, all links do.
struct Mark {
  static constexpr uint32_t kByAge = 1;      // in place of a group, with `forgotten`: its date is too old from now on
  static constexpr uint32_t kOnReading = 1;  // likewise, with `lost`: a reader met the damage, so it is reported

  Mark() = default;
  Mark(uint64_t entry, State becomes, uint32_t in = 0) : sequence(entry), state(becomes), group(in) {}

  uint64_t sequence = 0;
  State state = State::live;
  uint16_t unused = 0;
  uint32_t group = 0;
};
static_assert(sizeof(Mark) == 16);

// History's fixed-size entry. Times are seconds since 1970.
struct Entry {
  Hash128 id;
  uint16_t slot;  // the sequence number, less the page's first
  uint16_t linkCount;
  State state;
  uint16_t flags;  // the low half of its ArticleHead's
  uint32_t arrival;
  uint32_t date;
  uint32_t expires;  // 0 if none
  Position position;
  uint32_t recordBytes;
  uint32_t size;
  uint32_t firstLink;  // in the page's links
  uint32_t sites;      // in the page's sets: the feeds it was queued for
  uint32_t unsent;     // likewise: those that still had it queued when its bytes went

  [[nodiscard]] bool stored() const { return keepsBytes(state); }
};
static_assert(sizeof(Entry) == 64);

// A Cancel-Key that came before its target.
struct EarlyKey {
  Hash128 target;
  uint64_t opens;  // the print of the lock
  int64_t arrivalMs;
};
static_assert(sizeof(EarlyKey) == 32);

// Followed by the entries, the words of the sets, and the links.
struct PageHead {
  uint64_t entries;
  uint64_t words;
  uint64_t links;
};

// A number as a file name, so that names sort as numbers do.
inline std::string numberedName(uint64_t number) {
  const std::string digits = std::to_string(number);
  return std::string(digits.size() < 10 ? 10 - digits.size() : 0, '0') + digits;
}

}  // namespace tidings
