#include "transfer/zip.h"

#include <sys/stat.h>

#include <clocale>
#include <filesystem>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "article/ascii.h"
#include "batch/staging.h"
#include "system/errors.h"
#include "transfer/libarchive.h"

namespace tidings {
namespace {

// Gives libarchive its input. No exception may pass through C, so one is kept until the call has returned.
struct ZipInput {
  std::function<std::string_view()> read;
  std::function<int64_t(int64_t offset, int whence)> seek;  // empty for a stream
  bool ranOut = false;
  std::exception_ptr failure;

  template <typename Result>
  static Result guarded(void* caller, const auto& work) {
    auto& input = *static_cast<ZipInput*>(caller);
    try {
      return work(input);
    } catch (...) {
      input.failure = std::current_exception();
      return Libarchive::kFatal;
    }
  }
  static ssize_t onRead(Libarchive::Archive* /*archive*/, void* caller, const void** bytes) {
    return guarded<ssize_t>(caller, [bytes](ZipInput& input) {
      const std::string_view piece = input.read();
      input.ranOut = piece.empty();
      *bytes = piece.data();
      return static_cast<ssize_t>(piece.size());
    });
  }
  static int64_t onSeek(Libarchive::Archive* /*archive*/, void* caller, int64_t offset, int whence) {
    return guarded<int64_t>(caller, [=](ZipInput& input) {
      input.ranOut = false;
      return input.seek(offset, whence);
    });
  }
};

// libarchive gives names in the thread's character set, and in Node's own that is ASCII.
class Utf8Locale {
 public:
  Utf8Locale() : before_(uselocale(utf8())) {}
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  static locale_t utf8() {
#ifdef __APPLE__
    static locale_t locale = newlocale(LC_CTYPE_MASK, "UTF-8", nullptr);
#else
    static locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
#endif
    return locale;
  }

  locale_t before_;
};

// As a Source, it is the member being visited.
class ZipReader final : public Source {
 public:
  ZipReader(ZipInput input, const ZipContext& context)
      : input_(std::move(input)), context_(context), staged_(context.scratch), archive_(zip_.create(), zip_.release) {
    if (!archive_) throw std::bad_alloc();
  }

  std::string run(const MemberVisitor& visit) {
    zip_.supportZip(archive_.get());
    zip_.setRead(archive_.get(), ZipInput::onRead);
    if (input_.seek) zip_.setSeek(archive_.get(), ZipInput::onSeek);
    zip_.setCaller(archive_.get(), &input_);
    if (checked(zip_.open(archive_.get())) < Libarchive::kWarning) return fault();
    for (uint64_t number = 1; !context_.expansion.pastLimit(); ++number) {
      const int status = nextEntry();
      if (status == Libarchive::kEnd) return {};
      if (status < Libarchive::kWarning) return fault();
      if (zip_.type(entry_) == S_IFDIR) continue;
      staged_.clear();
      ending_ = {};
      expanded_ = endsInside_ = false;
      visit(member(number), *this);
      if (endsInside_) return "the archive is cut short in its member " + std::to_string(number);
    }
    return context_.expansion.why() + ", so the rest of it was not read";
  }

  size_t read(std::span<char> into) override {
    const During decompressing(context_.watch, Stage::decompress);
    if (!std::exchange(expanded_, true)) {
      std::string why = expand();
      if (!why.empty() && !endsInside_) staged_.clear();
      if (!why.empty()) ending_ = {std::move(why), true};
    }
    return staged_.read(into);
  }
  [[nodiscard]] Ending ending() const override { return ending_; }

 private:
  [[nodiscard]] int checked(int status) const {
    if (input_.failure) std::rethrow_exception(input_.failure);
    return status;
  }

  int nextEntry() {
    const Utf8Locale names;
    const int status = checked(zip_.next(archive_.get(), &entry_));
    const auto textOf = [](const char* text) { return text == nullptr ? "" : text; };
    if (status != Libarchive::kEnd && status >= Libarchive::kWarning) {
      name_ = textOf(zip_.name(entry_));
      target_ = textOf(zip_.linkTarget(entry_));
    }
    return status;
  }

  [[nodiscard]] ArchiveMember member(uint64_t number) const {
    using Kind = ArchiveMember::Kind;
    ArchiveMember member;
    member.name = name_.empty() ? "(member " + std::to_string(number) + ")" : name_;
    if (zip_.type(entry_) == S_IFREG) member.kind = Kind::file;
    if (zip_.type(entry_) == S_IFLNK) {
      member.kind = Kind::link;
      member.target = (std::filesystem::path(name_).parent_path() / target_).lexically_normal().string();
    }
    member.modifiedMs = std::clamp<int64_t>(zip_.modified(entry_), 0, UINT32_MAX) * 1000;
    return member;
  }

  [[nodiscard]] std::string libraryError() const {
    const char* words = zip_.error(archive_.get());
    return std::string(trim(words == nullptr ? "no cause is known" : words));
  }

  [[nodiscard]] std::string fault() const {
    return input_.ranOut ? "the archive is cut short" : "the archive is damaged: " + libraryError();
  }

  // Returns why the member is not whole, or nothing.
  std::string expand() {
    if (zip_.isEncrypted(entry_) != 0) return "it is encrypted; unpack it with its password first";
    // For these, libarchive takes as much memory as the member asks for.
    const std::string_view format = zip_.formatName(archive_.get());
    for (const std::string method : {"lzma", "xz", "ppmd"}) {
      if (format.find("(" + method) != std::string_view::npos)
        return "it is packed by the method " + method + ", which is not read within a zip; unpack it first";
    }
    for (;;) {
      const void* bytes = nullptr;
      size_t size = 0;
      int64_t offset = 0;
      const int status = checked(zip_.readBlock(archive_.get(), &bytes, &size, &offset));
      if (status == Libarchive::kEnd) return {};
      endsInside_ = status == Libarchive::kFatal && input_.ranOut;
      if (endsInside_) return "the archive ends inside it";
      if (status != 0) return "it cannot be expanded, so nothing in it was taken: " + libraryError();
      context_.expansion.add(size);
      if (context_.expansion.pastLimit()) return context_.expansion.why();
      for (std::string_view rest(static_cast<const char*>(bytes), size); !rest.empty();) {
        const std::span<char> room = staged_.room();
        const size_t count = rest.copy(room.data(), room.size());
        staged_.added(count);
        rest.remove_prefix(count);
      }
    }
  }

  const Libarchive& zip_ = Libarchive::loaded();
  ZipInput input_;
  const ZipContext& context_;
  Staging staged_;
  std::unique_ptr<Libarchive::Archive, int (*)(Libarchive::Archive*)> archive_;
  Libarchive::Entry* entry_ = nullptr;
  std::string name_;
  std::string target_;
  Ending ending_;
  bool expanded_ = false;
  bool endsInside_ = false;
};

}  // namespace

bool isZip(std::string_view start) { return start.starts_with("PK\3\4") || start.starts_with("PK\5\6"); }

std::string readZip(ForeignFile& file, const ZipContext& context, const MemberVisitor& visit) {
  const Buffer piece(size_t{64} << 10);
  ZipInput input;
  input.read = [&] { return std::string_view(piece.data(), file.read(piece.span())); };
  input.seek = [&file](int64_t offset, int whence) { return file.seek(offset, whence); };
  return ZipReader(std::move(input), context).run(visit);
}

std::string readZip(Window& window, const ZipContext& context, const MemberVisitor& visit) {
  ZipInput input;
  input.read = [&window] {
    const std::string_view piece = window.at(window.released(), 1);
    window.release(window.released() + piece.size());
    return piece;
  };
  return ZipReader(std::move(input), context).run(visit);
}

}  // namespace tidings
