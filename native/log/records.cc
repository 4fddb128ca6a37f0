#include "log/records.h"

#include <cstddef>

#include "log/serial.h"
#include "system/crc32c.h"

namespace tidings {
namespace {

uint32_t checksumOf(const RecordHead& head, uint32_t salt, uint32_t offset) {
  const std::array<uint32_t, 4> words = {
      offset, head.length, load<uint32_t>(bytesOf(head).data() + offsetof(RecordHead, type)), head.payloadChecksum};
  return crc32c(bytesOf(words), salt);
}

enum class ExtraTag : uint8_t { note = 1, cancels = 2, blocks = 3, key = 4, cancelled = 5, groupStates = 16 };

constexpr size_t kLongestNote = 1000;

}  // namespace

void sealRecord(char* record, RecordType type, size_t payloadBytes, uint32_t salt, uint32_t offset, uint16_t flags) {
  char* payload = record + sizeof(RecordHead);
  std::memset(payload + payloadBytes, 0, recordSize(payloadBytes) - sizeof(RecordHead) - payloadBytes);
  RecordHead head{static_cast<uint32_t>(payloadBytes), type, flags, crc32c({payload, payloadBytes}), 0};
  head.headChecksum = checksumOf(head, salt, offset);
  put(record, bytesOf(head));
}

size_t sizeOfRecord(std::string_view bytes, uint32_t salt, uint32_t offset) {
  if (bytes.size() < sizeof(RecordHead)) return 0;
  const auto head = load<RecordHead>(bytes.data());
  return head.length != 0 && head.headChecksum == checksumOf(head, salt, offset) ? recordSize(head.length) : 0;
}

std::optional<Record> readRecord(std::string_view bytes, uint32_t salt, uint32_t offset) {
  const size_t size = sizeOfRecord(bytes, salt, offset);
  if (size == 0 || size > bytes.size()) return std::nullopt;
  const auto head = load<RecordHead>(bytes.data());
  const std::string_view payload = bytes.substr(sizeof head, head.length);
  if (head.payloadChecksum != crc32c(payload)) return std::nullopt;
  return Record{head.type, payload, (head.flags & RecordHead::kErased) != 0};
}

void eraseArticle(char* record, uint32_t salt, uint32_t offset) {
  const auto head = load<RecordHead>(record);
  const ArticleRecord parts = ArticleRecord::decode({record + sizeof head, head.length});
  const size_t xrefBytes = parts.article.starts_with("Xref: ") ? parts.article.find('\n') + 1 : 0;
  for (const std::string_view part : {parts.source, parts.peer, parts.article.substr(xrefBytes)})
    std::memset(record + (part.data() - record), 0, part.size());
  sealRecord(record, head.type, head.length, salt, offset, RecordHead::kErased);
}

void Extras::encode(std::string& bytes) const {
  const auto add = [&bytes](ExtraTag tag, std::string_view value) {
    bytes.append(bytesOf(tag)).append(bytesOf(static_cast<uint16_t>(value.size()))).append(value);
  };
  bytes.clear();
  if (!note.empty()) add(ExtraTag::note, std::string_view(note).substr(0, kLongestNote));
  if (cancels != 0) add(ExtraTag::cancels, bytesOf(cancels));
  if (blocks) add(ExtraTag::blocks, bytesOf(*blocks));
  for (const EarlyKey& key : keys) add(ExtraTag::key, bytesOf(key));
  if (cancelled) add(ExtraTag::cancelled, "");
  if (!groupStates.empty()) add(ExtraTag::groupStates, std::string_view(groupStates).substr(0, kLongestNote));
}

Extras Extras::decode(std::string_view bytes) {
  Extras extras;
  for (ByteReader reader(bytes); !reader.done();) {
    const auto tag = reader.take<ExtraTag>();
    const std::string_view value = reader.takeBytes(reader.take<uint16_t>());
    if (tag == ExtraTag::note) extras.note = value;
    if (tag == ExtraTag::cancels) extras.cancels = ByteReader(value).take<uint64_t>();
    if (tag == ExtraTag::blocks) extras.blocks = ByteReader(value).take<Hash128>();
    if (tag == ExtraTag::key) extras.keys.push_back(ByteReader(value).take<EarlyKey>());
    if (tag == ExtraTag::groupStates) extras.groupStates = value;
    if (tag == ExtraTag::cancelled) extras.cancelled = true;
  }
  return extras;
}

size_t ArticleRecord::measure() {
  source = source.substr(0, UINT8_MAX);
  peer = peer.substr(0, UINT8_MAX);
  head.siteWords = static_cast<uint16_t>(sites.size());
  head.linkCount = static_cast<uint16_t>(links.size());
  head.sourceBytes = static_cast<uint8_t>(source.size());
  head.peerBytes = static_cast<uint8_t>(peer.size());
  head.extraBytes = static_cast<uint16_t>(extras.size());
  return sizeof head + sites.size_bytes() + links.size_bytes() + source.size() + peer.size() + extras.size() +
         head.size;
}

char* ArticleRecord::encode(char* to) const {
  for (const std::string_view part : {bytesOf(head), bytesIn(sites), bytesIn(links), source, peer, extras}) {
    to = put(to, part);
  }
  return to;
}

ArticleRecord ArticleRecord::decode(std::string_view payload) {
  ByteReader reader(payload);
  ArticleRecord record;
  record.payload = payload;
  record.head = reader.take<ArticleHead>();
  record.sites = reader.takeArray<uint64_t>(record.head.siteWords);
  record.links = reader.takeArray<Link>(record.head.linkCount);
  record.source = reader.takeBytes(record.head.sourceBytes);
  record.peer = reader.takeBytes(record.head.peerBytes);
  record.extras = reader.takeBytes(record.head.extraBytes);
  record.article = reader.takeBytes(record.head.size);
  return record;
}

std::string Definitions::encode() const {
  ByteWriter writer;
  writer.add(revision);
  for (const Definition& change : changes) {
    writer.add(change.id);
    writer.addText(change.name);
    writer.addText(change.flag);
    writer.add(change.high);
    writer.add(change.created);
  }
  return std::move(writer.bytes);
}

Definitions Definitions::decode(std::string_view payload) {
  ByteReader reader(payload);
  Definitions definitions{reader.take<uint32_t>(), {}};
  while (!reader.done()) {
    definitions.changes.push_back({reader.take<uint32_t>(), std::string(reader.takeText()),
                                   std::string(reader.takeText()), reader.take<uint64_t>(), reader.take<int64_t>()});
  }
  return definitions;
}

}  // namespace tidings
