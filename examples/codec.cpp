// A type of your own on an edge between processes. Try it with --processes 2.
#include <iostream>
#include <string>

#include "weir/codec.hpp"
#include "weir/graph.hpp"

struct Login {
  std::string user;
  double time;
};

template <>
struct weir::Codec<Login> {
  static void encode(const Login& login, Encoder& out) { out.write(login.user, login.time); }
  static Login decode(Decoder& in) { return {in.read<std::string>(), in.read<double>()}; }
};

int main(int argc, char** argv) try {
  const auto logins = [](auto& emit) {
    emit(Login{"ada", 1.5});
    emit(Login{"grace", 2.5});
    return false;
  };
  double latest = 0;

  weir::Graph graph;
  graph.from("logins", weir::source<Login>(logins))
      .then("latest", weir::sink([&](const Login& login) { latest = login.time; }));
  graph.run(weir::take_run_options(argc, argv));
  std::cout << "the latest login was at " << latest << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
