#include "log/remote_segment.h"

#include "log/sealed_file.h"
#include "log/serial.h"

namespace tidings {

constexpr std::string_view kStubMagic = "TDNG-REM";

std::string RemoteSegment::stubFor(std::span<const RemotePiece> pieces, std::string_view start) {
  ByteWriter writer;
  for (const RemotePiece& piece : pieces) {
    writer.add(piece.bytes);
    writer.addText(piece.key);
  }
  return sealFor(kStubMagic, writer.bytes).append(writer.bytes).append(start);
}

const RemoteSegment::Layout& RemoteSegment::layout() {
  const std::scoped_lock lock(mutex_);
  if (layout_) return *layout_;
  const uint64_t stubBytes = stub_->size();
  std::string sealed(sizeof(FileHead), '\0');
  stub_->read(0, sealed);
  sealed.resize(sizeof(FileHead) + std::min(load<FileHead>(sealed.data()).length, stubBytes));
  sealed.resize(stub_->read(0, sealed));
  const auto payload = unseal(kStubMagic, sealed, path_);
  if (!payload) throw BadData(path_ + " is damaged; restore the site from its bucket");
  Layout found{{}, sealed.size(), stubBytes - sealed.size()};
  for (ByteReader reader(*payload); !reader.done();) {
    const auto bytes = reader.take<uint64_t>();
    found.pieces.push_back({std::string(reader.takeText()), bytes});
  }
  return layout_.emplace(std::move(found));
}

uint64_t RemoteSegment::size() {
  uint64_t bytes = 0;
  for (const RemotePiece& piece : layout().pieces) bytes += piece.bytes;
  return bytes;
}

size_t RemoteSegment::read(uint64_t offset, std::span<char> into) {
  const Layout& known = layout();
  if (into.empty()) return 0;
  if (offset + into.size() <= known.startBytes) return stub_->read(known.startAt + offset, into);
  const std::shared_ptr<Objects> objects = disk_.objects();
  if (!objects) throw TryLater(path_ + " stands for a segment that is only in the bucket, and no object store is set");
  size_t done = 0;
  for (const RemotePiece& piece : known.pieces) {
    if (offset < piece.bytes && done < into.size()) {
      const size_t count = std::min<uint64_t>(piece.bytes - offset, into.size() - done);
      objects->read(piece.key, offset, into.subspan(done, count));
      done += count;
    }
    offset -= std::min(offset, piece.bytes);
  }
  return done;
}

}  // namespace tidings
