#include <gtest/gtest.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>

#include "system/errors.h"
#include "wire/wire.h"

namespace tidings {
namespace {

using namespace std::chrono_literals;

template <typename T, void (*Free)(T*)>
auto owned(T* made) {
  return std::unique_ptr<T, decltype(Free)>(made, Free);
}

std::string pemOf(const std::function<void(BIO*)>& write) {
  const auto bio = owned<BIO, BIO_vfree>(BIO_new(BIO_s_mem()));
  write(bio.get());
  std::string text(BIO_ctrl_pending(bio.get()), '\0');
  BIO_read(bio.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

TlsOptions selfSigned() {
  const auto key = owned<EVP_PKEY, EVP_PKEY_free>(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const auto cert = owned<X509, X509_free>(X509_new());
  X509_gmtime_adj(X509_getm_notBefore(cert.get()), 0);
  X509_gmtime_adj(X509_getm_notAfter(cert.get()), 3600);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(cert.get()), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("test"), -1, -1, 0);
  X509_set_issuer_name(cert.get(), X509_get_subject_name(cert.get()));
  X509_set_pubkey(cert.get(), key.get());
  X509_sign(cert.get(), key.get(), EVP_sha256());
  return {pemOf([&](BIO* to) { PEM_write_bio_X509(to, cert.get()); }),
          pemOf([&](BIO* to) { PEM_write_bio_PrivateKey(to, key.get(), nullptr, nullptr, 0, nullptr, nullptr); })};
}

// A server that sends each block back, and says at the end why it stopped.
class Tls : public testing::Test {
 protected:
  void serve(Wire::Duration handshake = 1min) {
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
    ended = std::async(std::launch::async, [this, handshake]() -> std::string {
      Wire wire(ends[0], 1min);
      try {
        for (wire.startTls(TlsContext(selfSigned()), handshake);; wire.send(0))
          appendBlock(wire.out, wire.awaitBlock(SIZE_MAX).bytes);
      } catch (const Hangup& error) {
        return error.what();
      }
    });
  }

  void connect() {
    serve();
    SSL_set_fd(client.get(), ends[1]);
    ASSERT_EQ(SSL_connect(client.get()), 1);
  }

  void TearDown() override { close(ends[1]); }

  std::array<int, 2> ends{-1, -1};
  std::future<std::string> ended;
  decltype(owned<SSL, SSL_free>(nullptr)) client =
      owned<SSL, SSL_free>(SSL_new(owned<SSL_CTX, SSL_CTX_free>(SSL_CTX_new(TLS_client_method())).get()));
};

TEST_F(Tls, CarriesBlocksOfAnySize) {
  connect();
  for (const size_t size : {1UL, 16'380UL, 65'536UL, 3'000'000UL, 2UL}) {
    std::string block;
    appendBlock(block, std::string(size, static_cast<char>('a' + (size % 26))));
    ASSERT_GT(SSL_write(client.get(), block.data(), static_cast<int>(block.size())), 0);
    std::string back(block.size(), '\0');
    for (size_t done = 0, count = 0; done < back.size(); done += count)
      ASSERT_EQ(SSL_read_ex(client.get(), &back[done], back.size() - done, &count), 1);
    EXPECT_TRUE(back == block) << size;
  }
  SSL_shutdown(client.get());
  EXPECT_EQ(ended.get(), "the other side closed the connection");
}

TEST_F(Tls, EndsAtARecordThatIsNotSound) {
  connect();
  const std::string record = std::string("\x17\x03\x03\x00\x20", 5) + std::string(32, 'x');
  send(ends[1], record.data(), record.size(), 0);
  EXPECT_TRUE(ended.get().starts_with("TLS failed: "));
}

TEST_F(Tls, GivesUpOnASilentCaller) {
  serve(20ms);
  EXPECT_TRUE(ended.get().starts_with("the TLS handshake took more than"));
}

// Both sides are ours. The server's is shrunk after each byte of a record has come.
TEST(TlsTransport, KeepsPartOfARecordWhenItShrinks) {
  std::array<int, 2> callers{};
  std::array<int, 2> servers{};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, callers.data());
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, servers.data());
  const auto relayOne = [](int from, int to) {
    char byte = 0;
    return recv(from, &byte, 1, 0) == 1 && send(to, &byte, 1, 0) == 1;
  };
  const TlsOptions own = selfSigned();
  TlsOptions calling;
  calling.trust = TlsTrust{{own.cert}};
  std::unique_ptr<Transport> socket = std::make_unique<SocketTransport>(callers[0]);
  TlsTransport client(socket, TlsContext(calling), "");
  socket = std::make_unique<SocketTransport>(servers[0]);
  TlsTransport server(socket, TlsContext(own), "");
  for (bool over = false; !over;) {
    const bool clientIsDone = client.shakeHands();
    over = server.shakeHands() && clientIsDone;
    relayOne(callers[1], servers[1]);
    relayOne(servers[1], callers[1]);
  }
  EXPECT_FALSE(client.peerCertificate().empty());
  ASSERT_EQ(client.write("one"), 3);
  ASSERT_EQ(client.write("two"), 3);
  std::string back;
  for (std::array<char, 16> room{}; relayOne(callers[1], servers[1]); server.shrink())
    back.append(room.data(), server.read(room));
  EXPECT_EQ(back, "onetwo");
  for (const int end : {callers[0], callers[1], servers[0], servers[1]}) close(end);
}

TEST(TlsContext, RefusesWhatItCannotUse) {
  const TlsOptions sound = selfSigned();
  EXPECT_NO_THROW(TlsContext({sound.cert + selfSigned().cert, sound.key}));
  EXPECT_THROW(TlsContext({sound.cert, selfSigned().key}), BadRequest);
  EXPECT_THROW(TlsContext({"", sound.key}), BadRequest);
  EXPECT_THROW(TlsContext({sound.cert + sound.cert.substr(0, 100), sound.key}), BadRequest);
  EXPECT_THROW(TlsContext({sound.cert, sound.key, "no-such-cipher"}), BadRequest);
}

}  // namespace
}  // namespace tidings
