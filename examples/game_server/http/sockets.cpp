#include "game_server/http/sockets.hpp"

#include <sys/resource.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <cstdlib>
#include <list>
#include <memory>
#include <optional>

#include "support/text/unicode.hpp"

namespace game {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;
using beast::error_code;

/// For a whole request to arrive, and for each piece of a reply to leave.
constexpr std::chrono::seconds patience(30);

/// As many as the system allows, less the files that the server itself opens, and at most 10,000.
std::size_t most_connections() {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = std::min<rlim_t>(files.rlim_max, 20'000);
    setrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur / 2;
}

class Connection;

/// Only the thread that runs `events` uses it.
struct Server {
    const Service& service;
    asio::io_context events{1};
    tcp::acceptor acceptor{events};
    asio::steady_timer pause{events};
    /// By Lane. Players' requests mostly wait for a commit, which many can share. One password is hashed at a time.
    std::array<asio::thread_pool, 4> lanes{asio::thread_pool(32), asio::thread_pool(12), asio::thread_pool(1),
                                           asio::thread_pool(4)};
    std::list<Connection*> idle{};  // Waiting for their clients, the longest first.
    std::size_t open = 0;
    std::size_t most = most_connections();

    asio::thread_pool& lane(Lane kind) { return lanes.at(static_cast<std::size_t>(kind)); }
};

class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Server& server, tcp::socket socket) : server_(server), stream_(std::move(socket)) { ++server_.open; }
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() {
        set_idle(false);
        --server_.open;
    }

    void read() {
        set_idle(true);
        parser_.emplace().body_limit(max_body);
        stream_.expires_after(patience);
        // The header is read by itself, so that a body which is too long is refused before it arrives.
        http::async_read_header(stream_, buffer_, *parser_, [self = shared_from_this()](error_code error, std::size_t) {
            if (error || self->parser_->is_done()) {
                self->take(error);
                return;
            }
            http::async_read(self->stream_, self->buffer_, *self->parser_,
                             [self](error_code body_error, std::size_t) { self->take(body_error); });
        });
    }

    void close() {
        set_idle(false);
        stream_.close();
    }

private:
    void set_idle(bool idle) {
        if (place_) {
            server_.idle.erase(*place_);
        }
        place_ = idle ? std::optional(server_.idle.insert(server_.idle.end(), this)) : std::nullopt;
    }

    void take(error_code error) {
        set_idle(false);
        if (error == http::error::body_limit) {
            send(Refusal(413, join("the body is too large; it may have ", max_body, " bytes")), false);
        } else if (error && error.category() == make_error_code(http::error::bad_method).category() &&
                   error != http::error::end_of_stream) {
            send(Refusal(400, "the request is not valid: " + error.message()), false);
        } else if (!error) {
            Request request = received();
            asio::thread_pool& lane = server_.lane(server_.service.lane_of(request));
            post(lane, [self = shared_from_this(), request = std::move(request)]() mutable {
                Server& server = self->server_;
                post(server.events, [self = std::move(self), reply = server.service.answer(request)]() mutable {
                    self->send(std::move(reply), self->parser_->keep_alive());
                });
            });
        }
    }

    [[nodiscard]] Request received() {
        auto& message = parser_->get();
        error_code ignored;
        Request request{std::string(message.method_string()),
                        std::string(message.target()),
                        {},
                        std::move(message.body()),
                        stream_.socket().remote_endpoint(ignored).address().to_string()};
        for (const auto& field : message) {
            request.headers[support::fold(std::string(field.name_string()))] = std::string(field.value());
        }
        return request;
    }

    void send(Reply reply, bool keep_alive) {
        if (reply.file.empty()) {
            send_as<http::string_body>(reply, std::move(reply.body), keep_alive);
            return;
        }
        http::file_body::value_type file;
        error_code error;
        file.open(reply.file.c_str(), beast::file_mode::scan, error);
        static_cast<void>(std::remove(reply.file.c_str()));
        error ? send(Refusal(503, "the file could not be opened: " + error.message()), keep_alive)
              : send_as<http::file_body>(reply, std::move(file), keep_alive);
    }

    template <class Body>
    struct Outgoing {
        explicit Outgoing(http::response<Body> whole) : message(std::move(whole)) {}

        http::response<Body> message;
        http::response_serializer<Body> serializer{message};
    };

    template <class Body>
    void send_as(const Reply& reply, typename Body::value_type&& body, bool keep_alive) {
        http::response<Body> message;
        message.result(static_cast<unsigned>(reply.status));
        message.set(http::field::content_type, reply.type);
        for (const auto& [name, value] : reply.headers) {
            message.set(name, value);
        }
        message.body() = std::move(body);
        message.keep_alive(keep_alive);
        message.prepare_payload();
        // Closing a large file that has been deleted takes long, so another thread does it.
        const auto drop = [&chores = server_.lane(Lane::chores)](Outgoing<Body>* sent) {
            if (std::unique_ptr<Outgoing<Body>> owner(sent); std::is_same_v<Body, http::file_body>) {
                post(chores, [file = std::move(owner)] {});
            }
        };
        std::shared_ptr<Outgoing<Body>> outgoing(new Outgoing<Body>(std::move(message)), drop);
        outgoing->serializer.split(parser_->get().method() == http::verb::head);
        write(std::move(outgoing));
    }

    template <class Body>
    void write(std::shared_ptr<Outgoing<Body>> outgoing) {
        auto& serializer = outgoing->serializer;
        if (serializer.is_done() || (serializer.split() && serializer.is_header_done())) {
            outgoing->message.keep_alive() ? read() : hang_up();
            return;
        }
        stream_.expires_after(patience);
        http::async_write_some(
            stream_, serializer,
            [self = shared_from_this(), outgoing = std::move(outgoing)](error_code error, std::size_t) {
                if (!error) {
                    self->write(outgoing);
                }
            });
    }

    /// Closing with input unread could destroy the reply on its way, so what else comes is read and dropped.
    void hang_up() {
        error_code ignored;
        stream_.socket().shutdown(tcp::socket::shutdown_send, ignored);  // NOLINT(bugprone-unused-return-value)
        stream_.expires_after(std::chrono::seconds(2));
        set_idle(true);
        drain();
    }

    void drain() {
        stream_.async_read_some(buffer_.prepare(max_body), [self = shared_from_this()](error_code error, std::size_t) {
            if (!error) {
                self->drain();
            }
        });
    }

    Server& server_;
    beast::tcp_stream stream_;
    beast::flat_buffer buffer_;
    std::optional<http::request_parser<http::string_body>> parser_;
    std::optional<std::list<Connection*>::iterator> place_;
};

/// When there are too many connections, the one that has been idle longest makes room.
void accept(Server& server) {
    server.acceptor.async_accept([&server](error_code error, tcp::socket socket) {
        if (server.open >= server.most && !server.idle.empty()) {
            server.idle.front()->close();
        }
        if (error) {
            server.pause.expires_after(std::chrono::milliseconds(10));
            server.pause.async_wait([&server](error_code /*error*/) { accept(server); });
            return;
        }
        socket.set_option(tcp::no_delay(true), error);  // NOLINT(bugprone-unused-return-value)
        std::make_shared<Connection>(server, std::move(socket))->read();
        accept(server);
    });
}

}  // namespace

void serve_http(const std::string& host, std::size_t port, const Service& service) {
    Server server{service};
    try {
        const tcp::endpoint place = *tcp::resolver(server.events).resolve(host, join(port)).begin();
        server.acceptor = tcp::acceptor(server.events, place);
    } catch (const boost::system::system_error& error) {
        support::refuse("cannot listen on ", host, " port ", port, " (", error.code().message(),
                        "); if it is in use, give another --port");
    }
    service.ready(server.acceptor.local_endpoint().port());
    accept(server);
    // Other threads are using the caller's objects, so no exception may unwind them.
    std::_Exit(support::run_program("game_server", [&] { server.events.run(); }));
}

}  // namespace game
