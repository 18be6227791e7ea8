// Uses every name that release 0.3 added to weir/weir.h. Every later release must build and pass
// it.
#define _POSIX_C_SOURCE 200809L  // NOLINT
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <weir/weir.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static char name[64];
static const weir_options numbers = {.item_size = sizeof(int),
                                     .item_alignment = _Alignof(int),
                                     .signal_size = 1,
                                     .signal_alignment = 1,
                                     .capacity = 8};
static const int items[] = {0, 1, 2, 3, 4, 5, 6, 7};

static void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, weir_last_error());
  weir_remove_channel(name);
  exit(1);
}

static int starts_with(weir_end* rx, size_t count, int first) {
  weir_part part;
  return weir_receive(rx, count, 1, &part) == WEIR_OK && !part.is_signal &&
         *(const int*)part.data == first;
}

static void a_part_on_loan_comes_again_unless_its_receiver_closes(void) {
  weir_end *tx, *rx;
  CHECK(weir_open_sender(name, &numbers, &tx) == WEIR_OK && weir_capacity(tx) == 8);
  CHECK(weir_wait_for_receivers(tx, 1, 0.001) == WEIR_TIMEOUT);
  CHECK(weir_send(tx, items, 7, 0, NULL) == WEIR_OK && weir_signal(tx, "s", 0) == WEIR_OK);
  CHECK(weir_position(tx) == 7 && weir_signal_position(tx) == 1 && weir_size(tx) == 7);
  if (fork() == 0) {
    CHECK(weir_open_receiver(name, &numbers, &rx) == WEIR_OK);
    _exit(!(starts_with(rx, 2, 0) && starts_with(rx, 2, 2)));
  }
  int exit_status;
  CHECK(wait(&exit_status) > 0 && exit_status == 0);

  CHECK(weir_open_receiver(name, &numbers, &rx) == WEIR_OK && weir_position(rx) == 2);
  CHECK(weir_wait_for_receivers(tx, 1, WEIR_FOREVER) == WEIR_OK);
  CHECK(starts_with(rx, 2, 2) && weir_position(rx) == 2 && weir_size(rx) == 5);
  weir_abort(rx);
  CHECK(weir_end_status(tx) == WEIR_CLOSED);
  CHECK(weir_open_receiver(name, &numbers, &rx) == WEIR_OK && starts_with(rx, 2, 2));
  weir_close(rx);
  CHECK(weir_open_receiver(name, &numbers, &rx) == WEIR_OK && starts_with(rx, 3, 4));

  weir_part part;
  CHECK(weir_send(tx, items, 1, 0, NULL) == WEIR_OK);
  weir_abort(tx);
  CHECK(weir_receive(rx, 0, 0, &part) == WEIR_OK && part.is_signal);
  CHECK(starts_with(rx, 0, 0) && weir_signal_position(rx) == 1);
  CHECK(weir_receive(rx, 0, WEIR_FOREVER, &part) == WEIR_PEER_DIED);
  weir_close(rx);
  weir_abort(NULL);
}

static void a_subscriber_with_an_id_holds_the_publisher_up_until_it_is_unsubscribed(void) {
  weir_end *tx, *kept, *plain;
  CHECK(weir_subscribe(name, &numbers, "recorder", &kept) == WEIR_OK);
  CHECK(weir_open_publisher(name, &numbers, &tx) == WEIR_OK);
  CHECK(weir_subscribe(name, &numbers, NULL, &plain) == WEIR_OK);
  CHECK(weir_wait_for_receivers(tx, 2, 0) == WEIR_OK);
  CHECK(weir_send(tx, items, 8, 0, NULL) == WEIR_OK);
  CHECK(starts_with(plain, 8, 0) && starts_with(kept, 3, 0));
  weir_close(plain);
  weir_close(kept);
  CHECK(weir_subscribe(name, &numbers, "recorder", &kept) == WEIR_OK && starts_with(kept, 1, 3));
  weir_close(kept);

  size_t sent;
  CHECK(weir_send(tx, items, 8, 0, &sent) == WEIR_TIMEOUT && sent == 4);
  CHECK(weir_unsubscribe(name, "recorder") == WEIR_OK);
  CHECK(weir_send(tx, items, 8, 0, NULL) == WEIR_OK);
  weir_close(tx);
}

static void a_tap_is_told_what_it_has_missed(void) {
  const weir_options messages = {.capacity = 64, .flags = WEIR_MESSAGES};
  weir_end *tx, *tap;
  weir_part part;
  CHECK(weir_open_publisher(name, &messages, &tx) == WEIR_OK);
  CHECK(weir_open_tap(name, &messages, &tap) == WEIR_OK);
  for (int i = 0; i < 1000; ++i) CHECK(weir_send(tx, &i, sizeof i, 0, NULL) == WEIR_OK);
  weir_close(tx);

  CHECK(weir_receive(tap, 0, 0, &part) == WEIR_GAP);
  const weir_gap gap = *(const weir_gap*)part.data;
  CHECK(gap.items > 0 && gap.signals == 0);
  for (int i = (int)gap.items; i < 1000; ++i) {
    CHECK(weir_receive(tap, 0, 0, &part) == WEIR_OK && weir_position(tap) == (uint64_t)i);
    CHECK(part.count == sizeof i && memcmp(part.data, &i, sizeof i) == 0);
  }
  CHECK(weir_receive(tap, 0, 0, &part) == WEIR_CLOSED);
  weir_close(tap);
}

int main(void) {
  snprintf(name, sizeof name, "weir-interface-c-%ld", (long)getpid());
  a_part_on_loan_comes_again_unless_its_receiver_closes();
  a_subscriber_with_an_id_holds_the_publisher_up_until_it_is_unsubscribed();
  a_tap_is_told_what_it_has_missed();
  return 0;
}
