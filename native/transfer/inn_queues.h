// What INN has yet to send: its batch files and innfeed's backlog. A line names an article by its Message-ID or only by
// its token, which INN's history turns into a hash and a time of arrival. So the calls come in this order:
// read(), noteToken() for each line of history, and settle() once the articles are here.
#pragma once

#include "store/store.h"

namespace tidings {

struct InnQueueFile {
  std::string path;
  bool shared = false;  // by several sites, whose names end each line
};

struct InnQueue {
  std::string site;
  std::vector<InnQueueFile> files;  // that may exist, in the order in which INN moves lines through them
};

struct InnQueueCounts {
  std::string site;
  uint64_t listed = 0;    // articles that INN has queued
  uint64_t badLines = 0;  // that name no article
  std::string failure;    // why a file could not be read
  bool known = false;     // whether this site has such a feed
  uint64_t added = 0;
  uint64_t absent = 0;   // of those listed, not here
  uint64_t dropped = 0;  // since INN has sent them
};

class InnQueues {
 public:
  explicit InnQueues(Store& store) : store_(store) {}

  void read(const std::vector<InnQueue>& queues);
  void noteToken(std::string_view token, const InnEntry& entry);
  // Makes each feed hold those of INN's articles that INN has queued for it, unless this site has sent them.
  void settle();

  std::vector<InnQueueCounts> counts;

 private:
  struct Listed {
    std::vector<Hash128> ids;
    std::vector<uint64_t> tokens;  // hashed
  };
  struct Token {
    uint64_t token = 0;
    InnEntry entry{};
    uint64_t sequence = 0;
  };

  void readFile(const InnQueueFile& file, Listed& listed, InnQueueCounts& count) const;
  Token* findToken(uint64_t token);
  void findArticlesOfTokens();
  std::vector<uint64_t> sequencesOf(const Listed& listed, InnQueueCounts& count);
  uint64_t add(uint32_t feed, std::span<const uint64_t> sequences);
  uint64_t dropAllBut(uint32_t feed, std::span<const uint64_t> sequences);

  Store& store_;
  std::vector<Listed> listed_;  // as in `counts`
  std::vector<Token> tokens_;   // in order of `token`
};

}  // namespace tidings
