#include "system/spill.h"

namespace tidings {

constexpr size_t kInMemory = size_t{2} << 20;

void Spill::append(std::string_view bytes) {
  if (!file_ && memory_.size() + bytes.size() <= kInMemory) {
    memory_.append(bytes);
    return;
  }
  if (!file_) file_ = scratch_.disk->scratch(scratch_.folder);
  file_->write(inFile_, bytes);
  inFile_ += bytes.size();
}

size_t Spill::read(uint64_t offset, std::span<char> into) {
  const size_t done = offset < memory_.size() ? memory_.copy(into.data(), into.size(), offset) : 0;
  if (done == into.size() || !file_) return done;
  return done + file_->read(offset + done - memory_.size(), into.subspan(done));
}

void Spill::clear() {
  memory_.clear();
  file_.reset();
  inFile_ = 0;
}

}  // namespace tidings
