#include "batch/staging.h"

#include "system/errors.h"

namespace tidings {

constexpr size_t kPieceBytes = size_t{768} << 10;

std::span<char> Staging::room() {
  if (used_ == kPieceBytes) {
    awaitMove();
    if (!file_) (file_ = scratch_.disk->scratch(scratch_.folder))->bypassCache();
    std::swap(last_, moving_);
    used_ = 0;
    move_ = std::async([this, at = piecesInFile_++ * kPieceBytes] { file_->write(at, {moving_.data(), kPieceBytes}); });
  }
  if (last_.size() == 0) last_ = Buffer::ofBlocks(kPieceBytes);
  return last_.span().subspan(used_);
}

void Staging::awaitMove() {
  if (move_.valid()) move_.get();
}

void Staging::startReading() {
  awaitMove();
  if (moving_.size() == 0) moving_ = Buffer::ofBlocks(kPieceBytes);
  move_ = std::async([this, at = nextRead_ * kPieceBytes] {
    if (file_->read(at, moving_.span()) < kPieceBytes) throw TryLater("a scratch file was cut while it was in use");
  });
}

size_t Staging::read(std::span<char> into) {
  if (unread_.empty() && nextRead_ == piecesInFile_) {
    unread_ = {last_.data(), std::exchange(used_, 0)};
  } else if (unread_.empty()) {
    if (nextRead_ == 0) startReading();
    awaitMove();
    std::swap(fetched_, moving_);
    unread_ = {fetched_.data(), kPieceBytes};
    if (++nextRead_ < piecesInFile_) startReading();
  }
  const size_t count = unread_.copy(into.data(), into.size());
  unread_.remove_prefix(count);
  return count;
}

void Staging::clear() {
  if (move_.valid()) std::exchange(move_, {}).wait();
  file_.reset();
  unread_ = {};
  used_ = piecesInFile_ = nextRead_ = 0;
}

}  // namespace tidings
