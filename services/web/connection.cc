#include "services/web/connection.h"

#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

namespace rankmask {
namespace {

constexpr auto kRequestTime = std::chrono::seconds(10);

}  // namespace

Connection::Connection(socket_t socket, SSL_CTX* tls, size_t max_request_bytes)
    : socket_(socket),
      max_request_bytes_(max_request_bytes),
      deadline_(std::chrono::steady_clock::now() + kRequestTime),
      plain_(BIO_new_socket(socket, BIO_NOCLOSE)),
      buffered_(BIO_new(BIO_f_buffer()), BIO_free_all) {
  BIO_set_callback_arg(plain_, reinterpret_cast<char*>(this));
  BIO_set_callback_ex(plain_, GuardRead);
  if (tls != nullptr) plain_ = BIO_push(BIO_new_ssl(tls, /*client=*/0), plain_);
  BIO_push(buffered_.get(), plain_);
}

Connection::~Connection() {
  buffered_.reset();
  ERR_clear_error();
}

bool Connection::is_writable() const {
  pollfd state = {socket_, 0, 0};
  return poll(&state, 1, 0) <= 0;
}

ssize_t Connection::read(char* bytes, size_t size) {
  return BIO_read(buffered_.get(), bytes, static_cast<int>(size));
}

ssize_t Connection::write(const char* bytes, size_t size) {
  size_t done = 0;
  for (size_t written = 0; done < size; done += written) {
    if (BIO_write_ex(plain_, bytes + done, size - done, &written) != 1) return -1;
  }
  return static_cast<ssize_t>(done);
}

// It sits below TLS, so it covers the handshake too.
long Connection::GuardRead(BIO* wire, int operation, const char*, size_t, int, long, int result,
                           size_t*) {
  if (operation != BIO_CB_READ) return result;
  const auto* self = reinterpret_cast<const Connection*>(BIO_get_callback_arg(wire));
  const bool allowed = BIO_number_read(wire) < self->max_request_bytes_ &&
                       std::chrono::steady_clock::now() < self->deadline_;
  return allowed ? result : -1;
}

}  // namespace rankmask
