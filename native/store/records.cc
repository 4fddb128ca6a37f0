#include "store/records.h"

#include <cstddef>

#include "store/serial.h"
#include "system/crc32c.h"

namespace tidings {
namespace {

uint32_t checksumOf(const RecordHead& head, uint32_t salt, uint32_t offset) {
  const std::array<uint32_t, 4> words = {
      offset, head.length, load<uint32_t>(bytesOf(head).data() + offsetof(RecordHead, type)), head.payloadChecksum};
  return crc32c(bytesOf(words), salt);
}

}  // namespace

void sealRecord(char* record, RecordType type, size_t payloadBytes, uint32_t salt, uint32_t offset) {
  char* payload = record + sizeof(RecordHead);
  std::memset(payload + payloadBytes, 0, recordSize(payloadBytes) - sizeof(RecordHead) - payloadBytes);
  RecordHead head{static_cast<uint32_t>(payloadBytes), type, 0, crc32c({payload, payloadBytes}), 0};
  head.headChecksum = checksumOf(head, salt, offset);
  put(record, bytesOf(head));
}

std::optional<Record> readRecord(std::string_view bytes, uint32_t salt, uint32_t offset) {
  if (bytes.size() < sizeof(RecordHead)) return std::nullopt;
  const auto head = load<RecordHead>(bytes.data());
  if (head.length == 0 || recordSize(head.length) > bytes.size()) return std::nullopt;
  if (head.headChecksum != checksumOf(head, salt, offset)) return std::nullopt;
  const std::string_view payload = bytes.substr(sizeof head, head.length);
  if (head.payloadChecksum != crc32c(payload)) return std::nullopt;
  return Record{head.type, payload};
}

size_t ArticleRecord::measure() {
  source = source.substr(0, UINT8_MAX);
  peer = peer.substr(0, UINT8_MAX);
  head.siteWords = static_cast<uint16_t>(sites.size());
  head.linkCount = static_cast<uint16_t>(links.size());
  head.sourceBytes = static_cast<uint8_t>(source.size());
  head.peerBytes = static_cast<uint8_t>(peer.size());
  return sizeof head + sites.size_bytes() + links.size_bytes() + source.size() + peer.size() + head.size;
}

char* ArticleRecord::encode(char* to) const {
  for (const std::string_view part : {bytesOf(head), bytesIn(sites), bytesIn(links), source, peer}) {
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
  reader.takeBytes(record.head.extraBytes);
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
