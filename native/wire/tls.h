// Either side of TLS, as a transport over another. It uses the OpenSSL that Node.js exports.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "wire/transport.h"

struct ssl_ctx_st;
struct ssl_st;
struct bio_st;

namespace tidings {

// Whose signatures a client believes.
struct TlsTrust {
  std::vector<std::string> authorities;  // PEM, each with any number of certificates
  bool systemStore = false;              // those in OpenSSL's default places too
};

struct TlsOptions {
  std::string cert;            // PEM: a server's certificate, and then its chain
  std::string key;             // PEM
  std::string ciphers;         // OpenSSL's list for TLS 1.2 and before; this and the next are its own if empty
  std::string suites;          // for TLS 1.3
  uint16_t oldestVersion = 0;  // as on the wire, such as 0x0303
  uint16_t newestVersion = 0;
  std::optional<TlsTrust> trust = std::nullopt;  // makes it a client's, which has no certificate
};

struct TlsFailure : Hangup {
  TlsFailure(const std::string& message, const char* name) : Hangup(message), code(name) {}

  const char* code;  // as Node.js would name it
};

// Connections may share one, and may outlive it.
class TlsContext {
 public:
  // Throws BadRequest if the options cannot be used.
  explicit TlsContext(const TlsOptions& options);

 private:
  friend class TlsTransport;

  std::unique_ptr<ssl_ctx_st, void (*)(ssl_ctx_st*)> context_;
  bool client_;
};

class TlsTransport final : public Transport {
 public:
  // Takes `beneath`, unless it throws. A client asks for `serverName`, unless that is empty.
  TlsTransport(std::unique_ptr<Transport>& beneath, const TlsContext& context, const std::string& serverName);
  TlsTransport(const TlsTransport&) = delete;
  TlsTransport& operator=(const TlsTransport&) = delete;
  ~TlsTransport() override = default;

  // Goes on with the handshake, and returns whether it is over. Until then nothing may be read or written.
  bool shakeHands();
  // For a client, as DER. Its chain has been verified, but not whose it is.
  [[nodiscard]] std::string peerCertificate() const;

  size_t read(std::span<char> into) override;
  size_t write(std::string_view bytes) override;
  [[nodiscard]] bool holdsInput() const override { return holdsInput_ || beneath_->holdsInput(); }
  [[nodiscard]] size_t heldOutput() const override { return sealed_.size() + beneath_->heldOutput(); }
  bool flush() override;
  void endOutput() override;
  void shrink() override;

 private:
  static int readBeneath(bio_st* bio, char* into, int size);
  static int holdSealed(bio_st* bio, const char* bytes, int size);
  void noteFailure(int result);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
  std::unique_ptr<Transport> beneath_;
  std::string sealed_;
  std::exception_ptr ended_;  // why no more will come; it is thrown once what came before has been read
  bool holdsInput_ = true;
};

}  // namespace tidings
