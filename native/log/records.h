// The log's records: their framing, and the payloads that have parts of variable length.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "log/format.h"
#include "system/bits.h"

namespace tidings {

struct Record {
  RecordType type;
  std::string_view payload;
  bool erased = false;  // see eraseArticle()

  [[nodiscard]] bool holdsArticle() const { return type == RecordType::article || type == RecordType::moved; }
  // With its head and its padding. Only for one that readRecord() gave.
  [[nodiscard]] std::string_view whole() const {
    return {payload.data() - sizeof(RecordHead), recordSize(payload.size())};
  }
};

// Fills in the head and the padding of a record whose payload is already in place after the head.
void sealRecord(char* record, RecordType type, size_t payloadBytes, uint32_t salt, uint32_t offset, uint16_t flags = 0);

// The record at the start of `bytes`, which lie at `offset` of a segment; nothing if it fails a checksum.
std::optional<Record> readRecord(std::string_view bytes, uint32_t salt, uint32_t offset);

// The size of that record, from its head alone; 0 if the head fails its checksum.
size_t sizeOfRecord(std::string_view bytes, uint32_t salt, uint32_t offset);

// Turns a sound record's source, peer and article to zeros, all but the Xref line, and seals it again as erased.
// It keeps its size, and all that a replay needs.
void eraseArticle(char* record, uint32_t salt, uint32_t offset);

// What filing an article does besides. It is part of the article's record, so a crash keeps both or neither.
// On disk, each field that is there is a tag (8 bits), a length (16 bits) and its bytes; unknown tags are skipped.
struct Extras {
  std::string note;               // for its trace
  uint64_t cancels = 0;           // the sequence number of its target
  std::optional<Hash128> blocks;  // an ID that has not come, and takes the next sequence number as cancelled
  std::vector<EarlyKey> keys;
  bool cancelled = false;   // by a key that came first
  std::string groupStates;  // for routing as in INN, unless they are the usual ones

  void encode(std::string& bytes) const;
  static Extras decode(std::string_view bytes);
};

// Views into memory that the caller keeps.
struct ArticleRecord {
  ArticleHead head{};
  ConstBits sites;
  std::span<const Link> links;
  std::string_view source;
  std::string_view peer;
  std::string_view extras;
  std::string_view article;  // set by decode(); a writer puts the article in place itself
  std::string_view payload;  // likewise: the whole of it

  // Sets the head's counts from the views, and returns the size of the payload.
  size_t measure();
  // Writes all that comes before the article, and returns the article's place.
  char* encode(char* to) const;
  static ArticleRecord decode(std::string_view payload);
};

// A group or a site, as a policy revision or an automatic creation left it.
struct Definition {
  uint32_t id = 0;
  std::string name;
  std::string flag;  // empty if it was removed; for a site, otherwise "y"
  uint64_t high = 0;
  int64_t created = 0;  // in seconds; it counts only when a group enters or leaves active
};

struct Definitions {
  uint32_t revision = 0;
  std::vector<Definition> changes;

  [[nodiscard]] std::string encode() const;
  static Definitions decode(std::string_view payload);
};

}  // namespace tidings
