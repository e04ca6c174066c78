#include "services/access/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "services/state/files.h"
#include "solvers/status_macros.h"

namespace rankmask {
namespace {

absl::StatusOr<std::string> ReadPem(const std::string& key, const std::string& path) {
  if (path.empty()) {
    return absl::InvalidArgumentError(key + " is missing; TLS needs a certificate and a key");
  }
  absl::StatusOr<std::string> text = ReadFile(path, kMaxPemBytes);
  if (text.ok()) return text;
  return absl::InvalidArgumentError(key + ": " + std::string(text.status().message()));
}

}  // namespace

absl::StatusOr<TlsIdentity> LoadTlsIdentity(const StartOptions& options) {
  TlsIdentity identity;
  if (options.tls_certificate.empty() && options.tls_key.empty()) return identity;
  ASSIGN_OR_RETURN(identity.certificate_pem, ReadPem("tls_certificate", options.tls_certificate));
  ASSIGN_OR_RETURN(identity.key_pem, ReadPem("tls_key", options.tls_key));

  identity.context.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* context = identity.context.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // OpenSSL would otherwise wait for a passphrase from the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  absl::Status status;
  if (SSL_CTX_use_certificate_chain_file(context, options.tls_certificate.c_str()) != 1) {
    status = BadValueError("tls_certificate", options.tls_certificate, "a PEM certificate");
  } else if (SSL_CTX_use_PrivateKey_file(context, options.tls_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
             SSL_CTX_check_private_key(context) != 1) {
    status = BadValueError("tls_key", options.tls_key,
                           "the PEM key of that certificate, without a passphrase");
  }
  ERR_clear_error();
  RETURN_IF_ERROR(status);
  return identity;
}

}  // namespace rankmask
