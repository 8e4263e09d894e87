#include "venn/cluster/endpoint.h"

namespace venn::cluster {
namespace {

// Of all this server's addresses, the one that has just been shown to work.
Address address_used_by(const Peer& client, const Config& config) {
  std::string_view host = client.local_address;
  const size_t colon = host.rfind(':');
  const int64_t port = parse_integer(host.substr(colon + 1)).value_or(0);
  if (port == 0) return {"127.0.0.1", main_port(config)};  // a Unix socket, or a script
  host = host.substr(0, colon);
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  return {std::string(host), port};
}

}  // namespace

Endpoint::Endpoint(const Node& node, const Peer& client, const Config& config)
    : ip(node.address.host),
      hostname(node.is_me ? config.cluster_announce_hostname : ""),
      port(node.address.port),
      uses_tls(config.tls_cluster) {
  const bool is_unlisted = ip.empty();
  if (is_unlisted) {
    const Address used = address_used_by(client, config);
    uses_tls = used.port == config.tls_port;
    const bool has_own_port = uses_tls && config.cluster_announce_tls_port != 0;
    const int64_t announced =
        has_own_port ? config.cluster_announce_tls_port : config.cluster_announce_port;
    ip = config.cluster_announce_ip.empty() ? used.host : config.cluster_announce_ip;
    port = announced != 0 ? announced : used.port;
  }
  const EndpointType type = config.cluster_preferred_endpoint_type;
  const bool is_named = type == EndpointType::kHostname && is_unlisted && !hostname.empty();
  if (type != EndpointType::kUnknown) preferred = is_named ? hostname : ip;
}

}  // namespace venn::cluster
