#pragma once

#include <utility>

#include <asio/basic_socket_acceptor.hpp>
#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>

#include "venn/engine/clients/session.h"

namespace venn {

// TCP or Unix. Naming the executor spares every operation a virtual call.
using StreamProtocol = asio::generic::stream_protocol;
using Socket = asio::basic_stream_socket<StreamProtocol, asio::io_context::executor_type>;
using ListeningSocket =
    asio::basic_socket_acceptor<StreamProtocol, asio::io_context::executor_type>;

asio::ip::tcp::endpoint as_tcp(const StreamProtocol::endpoint& generic);

// The other end of a TCP connection, for the log.
std::string describe_peer(const Socket& socket);

// Sets the options that every connection has, and tells who is at its other end.
// Throws std::system_error if that end has already gone.
Peer prepare_socket(Socket& socket, const Config& config);

}  // namespace venn
