// Uses every public name of weir/weir.h in release 0.2. Every later release must build and pass it.
#define _POSIX_C_SOURCE 200809L  // NOLINT
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <weir/weir.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static char name[64];
static const weir_options numbers = {.item_size = sizeof(double),
                                     .item_alignment = _Alignof(double),
                                     .signal_size = sizeof(uint16_t),
                                     .signal_alignment = _Alignof(uint16_t),
                                     .capacity = 4,
                                     .signal_capacity = 1,
                                     .schema = "numbers/1",
                                     .permissions = 0600,
                                     .flags = 0};
static const double items[] = {1, 2, 3, 4, 5};

static void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, weir_last_error());
  weir_remove_channel(name);
  exit(1);
}

static int is_readable(weir_end* end) {
  struct pollfd entry = {.events = POLLIN};
  CHECK(weir_descriptor(end, &entry.fd) == WEIR_OK);
  return poll(&entry, 1, 0) == 1;
}

static void items_and_signals(void) {
  weir_end *tx, *rx;
  weir_part part;
  size_t sent;
  void* slots;
  const uint16_t mark = 7;
  CHECK(weir_open_sender(name, &numbers, &tx) == WEIR_OK);
  CHECK(weir_open_receiver(name, &numbers, &rx) == WEIR_OK);
  CHECK(weir_receive(rx, 0, 0.001, &part) == WEIR_TIMEOUT && !is_readable(rx));

  CHECK(weir_send(tx, items, 5, 0, &sent) == WEIR_TIMEOUT && sent == 4 && is_readable(rx));
  CHECK(weir_signal(tx, &mark, WEIR_FOREVER) == WEIR_OK);
  CHECK(weir_signal(tx, &mark, 0) == WEIR_TIMEOUT);
  CHECK(weir_receive(rx, 3, WEIR_FOREVER, &part) == WEIR_OK);
  CHECK(!part.is_signal && part.count == 3 && ((const double*)part.data)[2] == 3);
  CHECK(weir_reserve(tx, 2, 0, &slots) == WEIR_TIMEOUT && slots == NULL);
  CHECK(weir_release(rx) == WEIR_OK);
  CHECK(weir_reserve(tx, 2, 0, &slots) == WEIR_OK);
  *(double*)slots = 9;
  CHECK(weir_commit(tx, 3) == WEIR_INVALID);
  CHECK(weir_commit(tx, 1) == WEIR_OK);
  weir_close(tx);

  CHECK(weir_receive(rx, 3, 0, &part) == WEIR_OK && part.count == 1);
  CHECK(weir_receive(rx, 0, 0, &part) == WEIR_OK);
  CHECK(part.is_signal && *(const uint16_t*)part.data == mark);
  CHECK(weir_receive(rx, 0, 0, &part) == WEIR_OK && *(const double*)part.data == 9);
  CHECK(weir_receive(rx, 0, WEIR_FOREVER, &part) == WEIR_CLOSED);
  weir_close(rx);
}

static void messages(void) {
  const enum weir_flag flag = WEIR_MESSAGES;
  const weir_options first = {.capacity = 64, .flags = flag | WEIR_RESIDENT};
  const weir_options second = {.flags = flag | WEIR_ANY_CAPACITY | WEIR_SPIN};
  weir_end *tx, *rx;
  weir_part part;
  CHECK(weir_open_sender(name, &first, &tx) == WEIR_OK);
  CHECK(weir_open_receiver(name, &second, &rx) == WEIR_OK);
  CHECK(weir_send(tx, "hello", 5, 0, NULL) == WEIR_OK);
  CHECK(weir_send(tx, NULL, 0, 0, NULL) == WEIR_OK);
  CHECK(weir_receive(rx, 0, 0, &part) == WEIR_OK);
  CHECK(part.count == 5 && memcmp(part.data, "hello", 5) == 0);
  CHECK(weir_receive(rx, 0, 0, &part) == WEIR_OK && part.count == 0 && !part.is_signal);
  weir_close(rx);
  CHECK(weir_send(tx, "hello", 5, 0, NULL) == WEIR_CLOSED);
  weir_close(tx);
}

static void a_peer_that_dies(void) {
  weir_end *tx, *rx;
  weir_part part;
  CHECK(weir_open_receiver(name, &numbers, &rx) == WEIR_OK);
  if (fork() == 0) {
    CHECK(weir_receive(rx, 0, 0, &part) == WEIR_ERROR);
    CHECK(weir_open_sender(name, &numbers, &tx) == WEIR_OK);
    _exit(weir_send(tx, items, 2, 0, NULL));
  }
  int exit_status;
  CHECK(wait(&exit_status) > 0 && exit_status == 0);
  CHECK(weir_receive(rx, 0, WEIR_FOREVER, &part) == WEIR_OK && part.count == 2);
  const weir_status status = weir_receive(rx, 0, WEIR_FOREVER, &part);
  CHECK(status == WEIR_PEER_DIED);
  weir_close(rx);
}

static void a_sender_with_room_whose_receiver_dies(void) {
  for (int is_restarted = 0; is_restarted < 2; ++is_restarted) {
    weir_end *tx, *rx = NULL;
    CHECK(weir_open_sender(name, &numbers, &tx) == WEIR_OK && weir_end_status(tx) == WEIR_OK);
    if (fork() == 0) _exit(weir_open_receiver(name, &numbers, &rx));
    int exit_status;
    CHECK(wait(&exit_status) > 0 && exit_status == 0);
    if (is_restarted) {
      CHECK(weir_open_receiver(name, &numbers, &rx) == WEIR_OK);
    } else {
      const struct timespec between_checks = {.tv_nsec = 30000000};
      nanosleep(&between_checks, NULL);
      CHECK(weir_end_status(tx) == WEIR_PEER_DIED);
    }
    CHECK(weir_send(tx, items, 1, 0, NULL) == (is_restarted ? WEIR_OK : WEIR_PEER_DIED));
    weir_close(tx);
    weir_close(rx);
  }
  CHECK(weir_end_status(NULL) == WEIR_INVALID);
}

static void mistakes(void) {
  weir_end *tx, *rx;
  weir_part part;
  weir_options other = numbers;
  CHECK(weir_open_sender(name, &numbers, &tx) == WEIR_OK);
  other.capacity = 5;
  CHECK(weir_open_receiver(name, &other, &rx) == WEIR_ERROR && rx == NULL);
  CHECK(strstr(weir_last_error(), "4") != NULL && strstr(weir_last_error(), "5") != NULL);
  other.item_alignment = 3;
  CHECK(weir_open_receiver(name, &other, &rx) == WEIR_INVALID);
  other.item_size = 0;
  CHECK(weir_open_receiver(name, &other, &rx) == WEIR_INVALID);
  CHECK(weir_open_receiver(NULL, &numbers, &rx) == WEIR_INVALID);
  CHECK(weir_receive(tx, 0, 0, &part) == WEIR_INVALID);
  CHECK(weir_send(NULL, items, 1, 0, NULL) == WEIR_INVALID);
  CHECK(weir_send(tx, items, 1, -1, NULL) == WEIR_INVALID);

  CHECK(weir_send(tx, items, 1, 0, NULL) == WEIR_OK);
  weir_close(tx);
  CHECK(weir_remove_channel(name) == WEIR_OK);
  CHECK(weir_open_receiver(name, &numbers, &rx) == WEIR_OK);
  CHECK(weir_receive(rx, 0, 0, &part) == WEIR_TIMEOUT);
  weir_close(rx);
  weir_close(NULL);
}

int main(void) {
  snprintf(name, sizeof name, "weir-interface-c-%ld", (long)getpid());
  items_and_signals();
  messages();
  a_peer_that_dies();
  a_sender_with_room_whose_receiver_dies();
  mistakes();
  return 0;
}
