// What the server calls to copy a site to a bucket, to follow one, and to make a store from one.
#include "addon/binding.h"
#include "addon/running_site.h"
#include "store/cursor.h"
#include "store/log_mirror.h"
#include "store/repair.h"

namespace tidings {

static void convert(const Napi::Value& value, Position& position) {
  Fields(value).read("segment", position.segment).read("offset", position.offset);
}

static void convert(const Napi::Value& value, RemotePiece& piece) {
  Fields(value).read("key", piece.key).read("bytes", piece.bytes);
}

static void convert(const Napi::Value& value, SegmentVersion& version) {
  std::optional<uint32_t> checksum;
  Fields(value).read("number", version.number).read("bytes", version.bytes).read("checksum", checksum);
  version.compressed = checksum.has_value();
  version.checksum = checksum.value_or(0);
}

static void convert(const Napi::Value& value, RemoteCopy& copy) {
  convert(value, static_cast<SegmentVersion&>(copy));
  Fields(value).read("pieces", copy.pieces);
}

static void writePosition(Json& json, const Position& position) {
  json.field("segment", position.segment).field("offset", position.offset);
}

static void writeSegment(Json& json, uint32_t number, const SegmentFile& file) {
  json.field("number", number).field("bytes", file.bytes);
  if (file.compressed) json.field("checksum", file.checksum);
  if (file.remote()) json.field("remote", true);
}

void writeSegments(Json& json, const SegmentFiles& segments) {
  json.objects("segments", segments, [&json](const auto& one) { writeSegment(json, one.first, one.second); });
}

static void bindCopying(SiteMethods& methods) {
  methods.sync("copyOutlook", [](RunningSite& site) {
    return jsonObject([outlook = LogCopy(site.store).outlook()](Json& json) {
      json.key("end").object([&] { writePosition(json, outlook.end); });
      json.field("segmentsEdition", outlook.segmentsEdition).field("checkpointEdition", outlook.checkpointEdition);
      json.field("localBytes", outlook.localBytes).field("awaited", outlook.awaited);
    });
  });
  methods.sync("localBytes", [](RunningSite& site) { return LogCopy(site.store).localBytes(); });
  methods.sync("setCopyFailing", [](RunningSite& site, bool failing) { LogCopy(site.store).setFailing(failing); });
  methods.sync("refuseChanges",
               [](RunningSite& site, const std::string& cause) { LogCopy(site.store).refuseChanges(cause); });
  methods.async("cutLog", [](RunningSite& site) {
    return jsonObject([cut = LogCopy(site.store).cut()](Json& json) {
      json.key("position").object([&] { writePosition(json, cut.position); });
      json.field("nextSequence", cut.nextSequence);
      json.field("sysRevision", cut.sysRevision).field("activeRevision", cut.activeRevision);
      writeSegments(json, cut.segments);
    });
  });
  methods.async("confirmCut", [](RunningSite& site) { LogCopy(site.store).confirmCut(); });
  methods.urgent("copyStatus", [](RunningSite& site) {
    return jsonObject([&site, copy = LogCopy(site.store)](Json& json) {
      json.field("numbersLeft", copy.numbersLeft()).field("epoch", std::to_string(site.store.identity().epoch));
      writeSegments(json, copy.segments());
    });
  });
  methods.async("countFrom", [](RunningSite& site, uint64_t sequence) {
    uint64_t count = 0;
    Cursor::ofHistory(site.store, sequence).forEach([&count](const ReadView& /*view*/, const Found& found) {
      count += found->state == State::live ? 1U : 0U;
      return true;
    });
    return count;
  });
  methods.async("linkCheckpoint", [](RunningSite& site, const std::string& folder) {
    return jsonObject([at = LogCopy(site.store).linkCheckpoint(folder)](Json& json) { writePosition(json, at); });
  });
  methods.async("readPiece", [](RunningSite& site, const SegmentVersion& version, uint64_t from, std::span<char> room) {
    if (from >= version.bytes || room.size() < 4 * kBlockBytes) throw BadRequest("there is no such piece");
    return jsonObject([room, piece = LogCopy(site.store).readPiece(version, from, room)](Json& json) {
      json.field("start", piece.data() - room.data()).field("bytes", piece.size());
    });
  });
  methods.async("finishSegmentOver",
                [](RunningSite& site, uint64_t bytes) { LogCopy(site.store).finishSegmentOver(bytes); });
  methods.async("leaveToBucket",
                [](RunningSite& site, const RemoteCopy& copy) { return LogCopy(site.store).leaveToBucket(copy); });
  methods.async("takeBack", [](RunningSite& site, const SegmentVersion& version, const std::string& path) {
    return LogCopy(site.store).takeBack(version, path);
  });
}

void bindSiteCopy(Functions& functions, SiteMethods& methods) {
  bindCopying(methods);
  methods.async("applyUpTo", [](RunningSite& site, const Position& end) { LogMirror(site.store).applyUpTo(end); });
  methods.async("replaceByStub",
                [](RunningSite& site, const RemoteCopy& copy) { LogMirror(site.store).replaceByStub(copy); });
  methods.async("removeSegment", [](RunningSite& site, uint32_t number) { LogMirror(site.store).remove(number); });

  functions.async("listSegments", [](const std::string& folder) {
    return jsonObject([listed = listSegments(posixFileSystem(), folder)](Json& json) {
      json.objects("segments", listed, [&json](const ListedSegment& one) {
        writeSegment(json, one.number, one.file);
        json.field("firstKey", one.firstKey);
      });
    });
  });
  functions.async("writeStub", [](const std::string& folder, const RemoteCopy& copy) {
    writeStub(posixFileSystem(), folder, copy);
  });
  functions.async("fetchSegment",
                  [](const std::string& folder, uint32_t number) { fetchSegment(posixFileSystem(), folder, number); });
  functions.async("beginEpoch", [](const std::string& folder) {
    beginEpoch(posixFileSystem(), folder, openIdentity(posixFileSystem(), folder).key);
  });
  functions.async("skipNumbers",
                  [](const std::string& folder, uint64_t count) { skipNumbers(posixFileSystem(), folder, count); });
}

}  // namespace tidings
