// A program written against every public name of release 0.1. Every later release must compile and
// run it as it stands: give new names a new program. Run it as `interface --buffer 3 kept`.
#include <unistd.h>

#include <fstream>
#include <future>
#include <iostream>

#include <weir/channel.hpp>
#include <weir/channel_types.hpp>
#include <weir/codec.hpp>
#include <weir/graph.hpp>
#include <weir/io.hpp>
#include <weir/lines.hpp>
#include <weir/message_channel.hpp>
#include <weir/operators.hpp>
#include <weir/pinning.hpp>
#include <weir/ports.hpp>
#include <weir/run_options.hpp>
#include <weir/shared_channel.hpp>
#include <weir/step.hpp>
#include <weir/windows.hpp>

using namespace std::chrono_literals;
using Numbers = std::vector<int>;

struct Note {
  std::string text;
};

template <>
struct weir::Codec<Note> {
  static void encode(const Note& note, Encoder& out) {
    out.write(note.text.size());
    out.write_bytes(std::as_bytes(std::span(note.text)));
  }
  static Note decode(Decoder& in) {
    const std::span<const std::byte> bytes = in.read_bytes(in.read<std::size_t>());
    return {{reinterpret_cast<const char*>(bytes.data()), bytes.size()}};
  }
};

namespace {

#define EXPECT(...) expect((__VA_ARGS__), __LINE__)

void expect(bool holds, int line) {
  if (!holds) throw std::logic_error("line " + std::to_string(line) + " does not hold");
}

void items() {
  auto [tx, rx] = weir::make_channel<int>(
      weir::ChannelOptions{.capacity = 8, .threshold = 1, .wait = weir::Wait::spin});
  static_assert(std::is_same_v<decltype(tx), weir::Sender<int, weir::NoSignal>> && weir::Item<int>);
  EXPECT(tx.push(1) && tx.try_push(2) && tx.try_push_for(3, 1s));
  EXPECT(tx.emplace(4) && tx.try_emplace(5) && tx.capacity() == 8 && rx.capacity() == 8);
  EXPECT(tx.try_reserve(1).size() == 1 && tx.try_reserve_for(1, 1s).size() == 1);
  tx.reserve(1)[0] = 6;
  tx.commit(1);
  EXPECT(rx.pop() == 1 && rx.try_pop() == 2 && rx.try_pop_for(1s) == 3);
  const auto take_one = [](std::span<int> /*run*/) { return 1; };
  static_assert(weir::ItemHandler<decltype(take_one), int>);
  EXPECT(rx.receive(take_one) && rx.pop() == 5 && rx.pop() == 6);
  EXPECT(rx.status() == weir::Status::open);
  rx.close();
  EXPECT(tx.status() == weir::Status::closed && !weir::Receiver<int>().pop());
}

void signals(weir::Sender<int, char> tx, weir::Receiver<int, char> rx) {
  EXPECT(tx.signal('a') && tx.try_signal('b') && tx.try_signal_for('c', 1s));
  tx.close();
  std::string seen;
  const auto on_items = [](std::span<int> /*run*/) {};
  const auto on_signal = [&](char& signal) { seen += signal; };
  EXPECT(rx.receive(on_items, on_signal) && rx.try_receive(on_items, on_signal));
  EXPECT(rx.try_receive_for(1s, on_items, on_signal) && seen == "abc");
  EXPECT(rx.status() != weir::Status::peer_died);
}

void shared_memory() {
  static_assert(weir::SharedItem<int> && std::derived_from<weir::ChannelError, std::runtime_error>);
  const std::string name = "weir-interface-" + std::to_string(getpid());
  const weir::ChannelOptions options{.signal_capacity = 3, .wait = weir::Wait::sleep};
  signals(weir::open_sender<int, char>(name, options, 0600),
          weir::open_receiver<int, char>(name, options, 0600));

  using Inherited = weir::InheritedChannel<int, char>;
  Inherited ours(options);
  Inherited theirs = Inherited::adopt(dup(ours.descriptor()), weir::Wait::sleep);
  signals(ours.claim_sender(), theirs.claim_receiver());
}

void messages() {
  auto [bytes_tx, bytes_rx] = weir::make_channel<std::byte, weir::MessageHeader>();
  weir::MessageSender tx(std::move(bytes_tx));
  weir::MessageReceiver rx(std::move(bytes_rx));
  const std::vector<std::byte> message(5);
  EXPECT(tx.send(message) && tx.try_send(message) && tx.try_send_for(message, 1s));
  std::size_t total = 0;
  const auto count = [&](std::span<const std::byte> bytes) { total += bytes.size(); };
  EXPECT(rx.receive(count) && rx.try_receive(count) && rx.try_receive_for(1s, count));
  tx.close();
  rx.close();
  EXPECT(total == 15 && tx.status() == rx.status());
}

void pinning() {
  EXPECT(weir::format_cpu_list(weir::parse_cpu_list("8,0-3")) == "0-3,8");
  const std::vector<unsigned> allowed = weir::allowed_cpus();
  weir::bind_this_thread(allowed[0]);
  EXPECT(weir::this_thread_cpus() == std::vector{allowed[0]});
  weir::bind_this_thread(allowed);
}

auto one_to(int last) {
  return weir::source(
      [=, n = 0]() mutable { return n < last ? std::optional(++n) : std::nullopt; });
}

auto into(Numbers& numbers) {
  return weir::sink([&](int n) { numbers.push_back(n); });
}

const auto itself = [](int n) { return n; };
const auto add = [](int& sum, int n) { sum += n; };

struct Total {
  using Output = int;
  void on_item(int n, auto& /*emit*/) { sum += n; }
  void on_signal(const weir::Signal& signal, auto& /*emit*/) { sum += static_cast<int>(signal.id); }
  weir::Step on_step(weir::Context& /*context*/, auto& /*emit*/) { return weir::Step::starved; }
  void on_end(auto& emit) { emit(sum); }
  int sum = 0;
};

struct Seven {
  using Output = int;
  weir::Step produce(weir::Context& context, auto& emit) {
    context.wake_at(std::chrono::steady_clock::now());
    context.wake_when_readable(STDIN_FILENO);
    context.wake_when_writable(STDOUT_FILENO);
    emit(7);
    emit.signal(weir::Signal{.id = 100, .value = 0.5});
    EXPECT(!context.failed() && !context.stopping());
    emit.stop();
    context.stop();
    return weir::Step::finished;
  }
};

void operators() {
  using weir::operator|;
  static_assert(weir::Operator<Total>);
  Numbers got;
  weir::Graph graph;
  graph.from("own", Seven{} | Total{}).then("got", into(got));
  graph.hint("own", weir::NodeHints{.load = 2, .file = ""});
  graph.run();
  EXPECT(got == Numbers{107});
}

void branches(const weir::RunOptions& options) {
  Numbers got;
  weir::Graph graph;
  const weir::Stream<int> numbers = graph.from("numbers", one_to(4)).buffer(8).threshold(1);
  const auto copies = numbers.traffic(2).broadcast("copy", 2);
  const auto left = graph.merge("ordered", copies[0].split("deal", 2), itself)
                        .parallel("odd", weir::filter([](int n) { return n % 2 != 0; }))
                        .parallel("keyed", itself, weir::map(itself));
  const auto right = graph.merge("any", copies[1].split("by_key", 1, itself));
  left.join("join", right, weir::JoinWindow{itself, itself, 0}, std::plus{})
      .then("twice", weir::flat_map<int>([](int n, auto& emit) { emit(n), emit(n); }) | into(got));
  EXPECT(graph.run(options) == weir::Outcome::finished && got == Numbers{2, 2, 6, 6});
}

void windows() {
  using Sum = weir::Keyed<int, int>;
  Numbers got;
  weir::Graph graph;
  graph.from("windows",
             one_to(4) | weir::aggregate(weir::CountWindow{.size = 2, .slide = 1}, 0, add) |
                 weir::aggregate(weir::TimeWindow{itself, 4, 4}, itself, 0, add) |
                 weir::map([](const Sum& sum) {
                   return sum == Sum{3, 3} ? 0 : sum.key + sum.value;
                 }) |
                 weir::aggregate(weir::SignalWindow{.size = 1, .slide = 1}, 0, add) |
                 weir::aggregate(weir::ClockWindow{.size = 1h, .slide = 1h}, 0, add) | into(got));
  EXPECT(graph.run() != weir::Outcome::interrupted && got == Numbers{24});
}

weir::Step relay(weir::Context& /*context*/, weir::Input<int>& in, weir::Output<int>& out) {
  if (const weir::Signal* signal = in.signal()) {
    if (!out.can_signal() || !out.try_signal(*signal)) return weir::Step::blocked;
    in.take_signal();
    return weir::Step::progressed;
  }
  if (in.items().empty()) return in.ended() ? weir::Step::finished : weir::Step::starved;
  if (out.vacancy(2) < 2 || out.capacity() < 2) return weir::Step::blocked;
  out.room(1)[0] = in.items()[0];
  out.commit(1);
  EXPECT(out.try_push(0));
  in.take(1);
  return weir::Step::progressed;
}

void nodes() {
  const auto produce = [](auto& emit) { return emit(1), emit.signal({.id = 9}), false; };
  Numbers got;
  weir::Graph graph;
  graph.node<int>("relay", &relay, graph.from("one", weir::source<int>(produce)))
      .then("got", weir::sink([&](int n) { return got.push_back(n), true; },
                              [&](const weir::Signal& signal) { got.push_back(int(signal.id)); }));
  graph.run();
  EXPECT(got == Numbers{1, 0, 9});
}

void codecs() {
  std::vector<std::byte> bytes;
  weir::Encoder(bytes).write(std::vector{Note{"a"}}, std::pair(1, std::optional(Note{"b"})));
  weir::Decoder in(bytes);
  EXPECT(in.read<std::vector<Note>>().at(0).text == "a");
  EXPECT(in.read<std::pair<int, std::optional<Note>>>().second->text == "b");
}

void lines() {
  const weir::Lines block("a\nb", 4);
  std::string letters;
  block.for_each([&](std::string_view line) { letters += line; });
  EXPECT(block.text() == "a\nb\n" && block.input() == 4 && letters == "ab");

  std::promise<std::string> address;
  const weir::ListenOptions listening{
      .clients = 1,
      .most_connections = 1,
      .longest_line = 80,
      .cut_long_lines = false,
      .on_listening = [&](const std::string& at) { address.set_value(at); }};
  weir::Graph server;
  server.from("serve",
              weir::listen_tcp("0", listening) | weir::split_lines() | weir::write_lines("out"));
  auto served = std::async(std::launch::async, [&] { return server.run(); });

  std::ofstream("in") << "hello\n";
  const weir::ReadOptions reading{.follow = false, .longest_line = 80, .cut_long_lines = true};
  weir::Graph client;
  client.from("send", weir::read_files({"in"}, reading) | weir::split_lines() |
                          weir::send_lines(address.get_future().get()));
  EXPECT(client.run() == served.get());
  std::ifstream("out") >> letters;
  EXPECT(letters == "hello");
}

void planning() {
  weir::Graph graph;
  graph.from("a", one_to(1)).then("b", weir::sink([](int /*n*/) {}));
  EXPECT(graph.run({.cpus = "",
                    .pin = "",
                    .buffer = 4,
                    .width = std::nullopt,
                    .plan = "",
                    .dry_run = true,
                    .profile = "",
                    .processes = std::nullopt,
                    .mpi = false,
                    .cluster = "2,2"}) == weir::Outcome::planned);
}

}  // namespace

int main(int argc, char** argv) try {
  const weir::RunOptions options = weir::take_run_options(argc, argv);
  EXPECT(options.buffer == 3 && argc == 2 && argv[1] == std::string("kept"));
  branches(options);
  for (const auto part : {items, shared_memory, messages, pinning, operators, windows, nodes,
                          codecs, lines, planning}) {
    part();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
