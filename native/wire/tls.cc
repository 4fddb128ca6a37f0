#include "wire/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "system/errors.h"

namespace tidings {
namespace {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

constexpr size_t kTlsReadBytes = size_t{64} << 10;
constexpr size_t kSealedAtOnce = size_t{64} << 10;
// Only a caller who provokes alerts and never reads them can pass this.
constexpr size_t kMostSealed = size_t{1} << 20;

std::string takeTlsError() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? "no reason was given" : reason;
}

void requireOfTls(bool done) {
  if (!done) throw BadRequest("TLS cannot be set up: " + takeTlsError());
}

// Without this, OpenSSL would ask at the terminal.
int noPassphrase(char* /*into*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

std::unique_ptr<BIO, decltype(&BIO_free)> pemReader(const std::string& text) {
  std::unique_ptr<BIO, decltype(&BIO_free)> reader(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())),
                                                   BIO_free);
  requireOfTls(reader != nullptr);
  return reader;
}

void useCertificates(SSL_CTX* context, const std::string& pem) {
  const auto reader = pemReader(pem);
  const Certificate own(PEM_read_bio_X509_AUX(reader.get(), nullptr, noPassphrase, nullptr), X509_free);
  requireOfTls(own && SSL_CTX_use_certificate(context, own.get()) == 1);
  while (const Certificate issuer{PEM_read_bio_X509(reader.get(), nullptr, noPassphrase, nullptr), X509_free})
    requireOfTls(SSL_CTX_add1_chain_cert(context, issuer.get()) == 1);
  requireOfTls(ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE);
  ERR_clear_error();
}

void useKey(SSL_CTX* context, const std::string& pem) {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(pemReader(pem).get(), nullptr, noPassphrase, nullptr), EVP_PKEY_free);
  requireOfTls(key && SSL_CTX_use_PrivateKey(context, key.get()) == 1 && SSL_CTX_check_private_key(context) == 1);
}

// As in Node.js, a text counts up to the first certificate that cannot be read.
void useTrust(SSL_CTX* context, const TlsTrust& trust) {
  requireOfTls(!trust.systemStore || SSL_CTX_set_default_verify_paths(context) == 1);
  for (const std::string& pem : trust.authorities) {
    const auto reader = pemReader(pem);
    while (const Certificate authority{PEM_read_bio_X509_AUX(reader.get(), nullptr, noPassphrase, nullptr), X509_free})
      requireOfTls(X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) == 1);
    ERR_clear_error();
  }
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
}

TlsFailure failureOf(const SSL* session) {
  const std::string reason = takeTlsError();
  const auto verdict = SSL_get_verify_result(session);
  const char* const words = X509_verify_cert_error_string(verdict);
  switch (verdict) {
    case X509_V_OK:
      return {"TLS failed: " + reason, "EPROTO"};
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
      return {words, "SELF_SIGNED_CERT_IN_CHAIN"};
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
      return {words, "UNABLE_TO_GET_ISSUER_CERT"};
    default:
      return {words, "CERT_REJECTED"};
  }
}

}  // namespace

TlsContext::TlsContext(const TlsOptions& options)
    : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free), client_(options.trust.has_value()) {
  SSL_CTX* context = context_.get();
  requireOfTls(context != nullptr);
  if (options.trust) {
    useTrust(context, *options.trust);
  } else {
    useCertificates(context, options.cert);
    useKey(context, options.key);
  }
  requireOfTls(options.ciphers.empty() || SSL_CTX_set_cipher_list(context, options.ciphers.c_str()) == 1);
  requireOfTls(options.suites.empty() || SSL_CTX_set_ciphersuites(context, options.suites.c_str()) == 1);
  requireOfTls(SSL_CTX_set_min_proto_version(context, options.oldestVersion) == 1 &&
               SSL_CTX_set_max_proto_version(context, options.newestVersion) == 1);
  SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);  // tickets need none
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_default_read_buffer_len(context, kTlsReadBytes);
}

TlsTransport::TlsTransport(std::unique_ptr<Transport>& beneath, const TlsContext& context,
                           const std::string& serverName)
    : session_(SSL_new(context.context_.get()), SSL_free) {
  static const BIO_METHOD* const kMethod = [] {
    BIO_METHOD* method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "transport");
    if (method == nullptr) throw std::bad_alloc();
    BIO_meth_set_read(method, readBeneath);
    BIO_meth_set_write(method, holdSealed);
    // NOLINTNEXTLINE(google-runtime-int): OpenSSL's signature
    BIO_meth_set_ctrl(method, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
    return method;
  }();
  const bool named =
      session_ && (serverName.empty() || SSL_set_tlsext_host_name(session_.get(), serverName.c_str()) == 1);
  BIO* bio = named ? BIO_new(kMethod) : nullptr;
  if (bio == nullptr) throw Hangup("TLS cannot begin: " + takeTlsError());
  BIO_set_data(bio, this);
  BIO_set_init(bio, 1);
  SSL_set_bio(session_.get(), bio, bio);
  context.client_ ? SSL_set_connect_state(session_.get()) : SSL_set_accept_state(session_.get());
  beneath_ = std::move(beneath);
}

// OpenSSL is never told that the input has ended, since it would then refuse to write the last replies.
int TlsTransport::readBeneath(BIO* bio, char* into, int size) {
  auto& self = *static_cast<TlsTransport*>(BIO_get_data(bio));
  BIO_clear_retry_flags(bio);
  try {
    if (self.sealed_.size() > kMostSealed) throw Hangup("the other side sends and does not read");
    const size_t count = self.ended_ ? 0 : self.beneath_->read({into, static_cast<size_t>(size)});
    if (count > 0) return static_cast<int>(count);
  } catch (...) {
    self.ended_ = std::current_exception();
  }
  BIO_set_retry_read(bio);
  return -1;
}

int TlsTransport::holdSealed(BIO* bio, const char* bytes, int size) {
  try {
    static_cast<TlsTransport*>(BIO_get_data(bio))->sealed_.append(bytes, static_cast<size_t>(size));
    return size;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

void TlsTransport::noteFailure(int result) {
  const int error = SSL_get_error(session_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return;
  ended_ = error == SSL_ERROR_ZERO_RETURN
               ? std::make_exception_ptr(Hangup("the other side closed the connection", Hangup::Cause::closed))
               : std::make_exception_ptr(failureOf(session_.get()));
}

bool TlsTransport::shakeHands() {
  ERR_clear_error();
  const int result = SSL_do_handshake(session_.get());
  if (result != 1) noteFailure(result);
  flush();
  if (result != 1 && ended_) std::rethrow_exception(ended_);
  holdsInput_ = result == 1;
  return result == 1;
}

std::string TlsTransport::peerCertificate() const {
  const X509* certificate = SSL_get0_peer_certificate(session_.get());
  const int size = certificate == nullptr ? 0 : i2d_X509(certificate, nullptr);
  if (size <= 0) return "";
  std::string der(static_cast<size_t>(size), '\0');
  auto* to = reinterpret_cast<unsigned char*>(der.data());
  i2d_X509(certificate, &to);
  return der;
}

size_t TlsTransport::read(std::span<char> into) {
  size_t done = 0;
  ERR_clear_error();
  for (holdsInput_ = !ended_; holdsInput_ && done < into.size();) {
    size_t count = 0;
    const int result = SSL_read_ex(session_.get(), into.data() + done, into.size() - done, &count);
    if (result != 1) noteFailure(result);
    done += count;
    holdsInput_ = result == 1 && SSL_has_pending(session_.get()) == 1;
  }
  if (ended_ && done == 0) std::rethrow_exception(ended_);
  if (ended_) holdsInput_ = true;
  return done;
}

size_t TlsTransport::write(std::string_view bytes) {
  if (!sealed_.empty()) return 0;
  size_t count = 0;
  ERR_clear_error();
  if (SSL_write_ex(session_.get(), bytes.data(), std::min(bytes.size(), kSealedAtOnce), &count) != 1)
    throw Hangup("TLS failed: " + takeTlsError());
  flush();
  return count;
}

bool TlsTransport::flush() {
  const bool flushed = beneath_->flush();
  const size_t count = sealed_.empty() ? 0 : beneath_->write(sealed_);
  sealed_.erase(0, count);
  return flushed || count > 0;
}

void TlsTransport::endOutput() {
  if (SSL_is_init_finished(session_.get()) == 1) SSL_shutdown(session_.get());
  ERR_clear_error();
}

void TlsTransport::shrink() { sealed_.shrink_to_fit(); }

}  // namespace tidings
