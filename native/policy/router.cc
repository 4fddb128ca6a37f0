#include "policy/router.h"

#include <algorithm>

#include "article/lists.h"

namespace tidings {
namespace {

size_t letterSlot(std::string_view name) { return static_cast<uint8_t>(name.front()) & 31U; }
uint64_t lengthBit(std::string_view name) { return uint64_t{1} << (name.size() % 64); }

}  // namespace

Router::Columns::Columns(const Sys& sys, const std::vector<uint32_t>& siteIds)
    : me(siteIds.empty() ? 0 : size_t{*std::ranges::max_element(siteIds)} + 1) {
  static const Patterns kNone;
  siteWords = wordsFor(me);
  patterns.assign(me + 1, &kNone);
  distributions.assign(me + 1, &kNone);
  patterns[me] = &sys.own.patterns;
  for (size_t i = 0; i < siteIds.size(); ++i) {
    size_t column = siteIds[i];
    if (patterns[column] != &kNone) {
      column = patterns.size();
      siteOfExtra.push_back(siteIds[i]);
      patterns.emplace_back();
      distributions.emplace_back();
    }
    ofEntry.push_back(column);
    patterns[column] = &sys.entries[i].patterns;
    distributions[column] = &sys.entries[i].distributions;
  }
}

Router::Router(const Sys& sys, const std::vector<uint32_t>& siteIds)
    : columns_(sys, siteIds),
      groups_(columns_.patterns),
      distributions_(columns_.distributions),
      closed_(sys.closed),
      width_(groups_.width()),
      worldRow_(rowWords()),
      moderatedOnly_(width_),
      unmoderatedOnly_(width_),
      listed_(rowWords()),
      row_(rowWords()),
      distributed_(rowWords()) {
  columns_.patterns.clear();
  columns_.distributions.clear();
  distributions_.computeRow("world", worldRow_);
  for (size_t i = 0; i < sys.entries.size(); ++i) compileEntry(sys.entries[i], columns_.ofEntry[i]);
}

void Router::compileEntry(const SysEntry& entry, size_t column) {
  if (!closed_.empty()) feedPatterns_.emplace_back(entry.patterns, column);
  if (entry.asInInn() || entry.flags.hasOthers) others_.emplace_back(entry, column);
  anyAsInInn_ |= entry.asInInn();
  if (entry.flags.moderatedOnly) setBit(moderatedOnly_, column);
  if (entry.flags.unmoderatedOnly) setBit(unmoderatedOnly_, column);
  if (entry.flags.maxHops) hopLimits_.emplace_back(*entry.flags.maxHops, column);
  if (entry.flags.maxBytes || entry.flags.maxGroups)
    caps_.push_back({entry.flags.maxBytes.value_or(UINT64_MAX), entry.flags.maxGroups.value_or(UINT64_MAX), column});
  std::vector<std::string> names = entry.aliases;
  names.push_back(entry.name);
  for (const std::string& name : names) {
    const uint32_t number = names_.add(lowered(name));
    named_.resize(names_.size(), Mask(width_));
    setBit(named_[number], column);
    nameLengths_[letterSlot(name)] |= lengthBit(name);
  }
}

void Router::computeRow(std::string_view group, Bits row) {
  groups_.computeRow(group, row);
  if (closed_.of(group).empty()) return;
  for (const auto& [patterns, column] : feedPatterns_) {
    if (closed_.closedTo(patterns, group)) clearBit(row, column);
  }
}

void Router::addGroup(std::string_view name) {
  rows_.resize(rows_.size() + rowWords());
  computeRow(name, Bits(rows_).last(rowWords()));
}

void Router::begin() {
  std::ranges::fill(listed_, 0);
  eachListed_.clear();
}

void Router::list(uint32_t group) {
  addBits(listed_, rowOf(group));
  if (anyAsInInn_) eachListed_.insert(eachListed_.end(), rowOf(group).begin(), rowOf(group).end());
}

bool Router::listUnknown(std::string_view name) {
  computeRow(name, row_);
  addBits(listed_, row_);
  if (anyAsInInn_) eachListed_.insert(eachListed_.end(), row_.begin(), row_.end());
  return accepts(row_);
}

ConstBits Router::sites(const Routing& routing) {
  const Bits columns = Bits(listed_).first(width_);
  removeBits(columns, Bits(listed_).last(width_));
  removeBits(columns, routing.moderated ? unmoderatedOnly_ : moderatedOnly_);
  limitByDistribution(routing.distribution, columns);
  limitByPath(routing.path, columns);
  for (const Cap& cap : caps_) {
    if (routing.bytes > cap.bytes || routing.groups > cap.groups) clearBit(columns, cap.column);
  }
  if (!others_.empty()) judgeOthers(routing, columns);
  if (!routing.peer.empty()) removeNamed(routing.peer, columns);
  return asSites(columns);
}

// For an entry that is as in INN, this replaces what the masks have said.
void Router::judgeOthers(const Routing& routing, Bits columns) {
  ArticleFacts facts(routing);
  std::ranges::fill(row_, 0);
  if (anyAsInInn_ && !catchAllOf(facts).empty()) computeRow(catchAllOf(facts), row_);
  for (const auto& [entry, column] : others_) {
    const bool wanted = entry.asInInn()
                            ? getsByGroupsAsInInn(entry, column, facts) && !objectionOfInnEntry(entry, facts)
                            : testBit(columns, column);
    wanted && !objectionOfFlags(entry.flags, entry.asInInn(), facts) ? setBit(columns, column)
                                                                     : clearBit(columns, column);
  }
}

// `row_` is that of junk or the control group, if the article is filed there.
bool Router::getsByGroupsAsInInn(const SysEntry& entry, size_t column, ArticleFacts& facts) const {
  const bool vetoed = testBit(ConstBits(listed_).last(width_), column);
  if (vetoed || (entry.flags.checksFor('e') && namesUnknownGroup(facts))) return false;
  if (testBit(row_, column) && getsByCatchAll(entry, closed_, facts)) return true;
  for (size_t i = 0; i * rowWords() < eachListed_.size(); ++i) {
    if (testBit(ConstBits(eachListed_).subspan(i * rowWords(), width_), column) &&
        countsFor(entry.flags, facts.routing.stateOf(i), facts))
      return true;
  }
  return false;
}

ConstBits Router::asSites(Bits columns) const {
  clearBit(columns, columns_.me);
  for (size_t i = 0; i < columns_.siteOfExtra.size(); ++i) {
    if (testBit(columns, columns_.me + 1 + i)) setBit(columns, columns_.siteOfExtra[i]);
    clearBit(columns, columns_.me + 1 + i);
  }
  size_t words = columns_.siteWords;
  while (words > 0 && columns[words - 1] == 0) --words;
  return columns.first(words);
}

void Router::limitByDistribution(std::string_view distribution, Bits columns) {
  std::ranges::fill(distributed_, 0);
  forEachDistribution(distribution, [this](std::string_view name) {
    if (name != "world") distributions_.computeRow(inLowerCase(name), row_);
    addBits(distributed_, name == "world" ? worldRow_ : row_);
  });
  for (size_t i = 0; i < width_; ++i) columns[i] &= distributed_[i] & ~distributed_[width_ + i];
}

void Router::limitByPath(std::string_view path, Bits columns) {
  uint64_t hops = 0;
  forEachHop(path, [&](std::string_view hop) {
    ++hops;
    removeNamed(hop, columns);
  });
  for (const auto& [most, column] : hopLimits_) {
    if (hops > most) clearBit(columns, column);
  }
}

void Router::removeNamed(std::string_view name, Bits columns) {
  if ((nameLengths_[letterSlot(name)] & lengthBit(name)) == 0) return;
  if (const auto number = names_.find(inLowerCase(name))) removeBits(columns, named_[*number]);
}

std::string_view Router::inLowerCase(std::string_view name) {
  lower_.assign(name);
  for (char& c : lower_) c = toLower(c);
  return lower_;
}

}  // namespace tidings
