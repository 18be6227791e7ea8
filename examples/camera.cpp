// A camera drops the zeros of each event, and a signal keeps the event's boundary. It publishes a
// thousand events a second, to record_events.py, plot_variances.py and count_pixels.c.
//
// Usage: camera NAME EVENTS
#include <chrono>
#include <cmath>
#include <cstdint>
#include <exception>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <weir/broadcast.hpp>

struct EndOfEvent {
  std::uint32_t number;
  std::uint32_t pixels;  // with the zeros
};

// A few pixels see the night sky. Now and then a shower lights up a spot.
void expose(std::vector<float>& image, std::mt19937& random) {
  const auto uniform = [&] { return std::uniform_real_distribution<float>()(random); };
  const float brightness = uniform() < 0.06F ? 10 + 40 * uniform() : 0;
  const float centre = uniform() * static_cast<float>(image.size());
  for (std::size_t i = 0; i < image.size(); ++i) {
    const float distance = (static_cast<float>(i) - centre) / 20;
    const float light = 5 * uniform() + brightness * std::exp(-distance * distance);
    image[i] = light > 4.5F ? light : 0;
  }
}

int main(int argc, char** argv) try {
  if (argc != 3) return std::cerr << "usage: camera NAME EVENTS\n", 2;
  const unsigned long events = std::stoul(argv[2]);
  std::mt19937 random(1);
  std::vector<float> image(1024);

  auto tx =
      weir::open_publisher<float, EndOfEvent>(argv[1], {.capacity = 1 << 18, .schema = "camera/1"});
  tx.wait_for_receivers(1);  // so that the recorder gets the first event too
  for (std::uint32_t number = 0; number < events; ++number) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    expose(image, random);
    for (const float pixel : image) {
      if (pixel != 0) tx.push(pixel);
    }
    tx.signal(EndOfEvent{number, static_cast<std::uint32_t>(image.size())});
  }
} catch (const std::exception& error) {
  return std::cerr << error.what() << '\n', 1;
}
