#pragma once

#include <httplib.h>
#include <openssl/types.h>

#include <chrono>
#include <memory>
#include <string>

namespace rankmask {

// One request's socket, plain or TLS. httplib's own streams read a header line or a chunked body of
// any length, for any time, before a token is looked at; this one stops at a limit on both.
class Connection : public httplib::Stream {
 public:
  // `tls` may be null. The caller closes the socket.
  Connection(socket_t socket, SSL_CTX* tls, size_t max_request_bytes);
  ~Connection() override;

  bool is_readable() const override { return true; }
  // False once the peer has gone.
  bool is_writable() const override;
  ssize_t read(char* bytes, size_t size) override;
  ssize_t write(const char* bytes, size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return socket_; }

 private:
  static long GuardRead(BIO* wire, int operation, const char*, size_t, int, long, int result,
                        size_t*);

  const socket_t socket_;
  const size_t max_request_bytes_;
  const std::chrono::steady_clock::time_point deadline_;
  BIO* plain_;                                     // The socket, or TLS over it.
  std::unique_ptr<BIO, void (*)(BIO*)> buffered_;  // For reading. It owns the chain.
};

}  // namespace rankmask
