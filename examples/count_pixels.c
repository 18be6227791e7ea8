// Counts the pixels that camera.cpp publishes.
//
// Usage: count_pixels NAME
#include <stdint.h>
#include <stdio.h>

#include <weir/weir.h>

struct end_of_event {
  uint32_t number;
  uint32_t pixels;
};

int main(int argc, char** argv) {
  if (argc != 2) return fputs("usage: count_pixels NAME\n", stderr), 2;

  const weir_options options = {.item_size = sizeof(float),
                                .item_alignment = _Alignof(float),
                                .signal_size = sizeof(struct end_of_event),
                                .signal_alignment = _Alignof(struct end_of_event),
                                .schema = "camera/1"};
  size_t sent = 0, seen = 0;
  weir_end* rx;
  weir_part part;
  weir_status status = weir_subscribe(argv[1], &options, NULL, &rx);
  while (status == WEIR_OK && (status = weir_receive(rx, 0, WEIR_FOREVER, &part)) == WEIR_OK) {
    sent += part.count;
    if (part.is_signal) seen += ((const struct end_of_event*)part.data)->pixels;
  }
  weir_close(rx);
  if (status != WEIR_CLOSED) return fprintf(stderr, "%s\n", weir_last_error()), 1;

  printf("%zu of %zu pixels were sent\n", sent, seen);
  return 0;
}
