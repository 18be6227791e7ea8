// Once an end is open, no call of the C library allocates, whatever its outcome. This program puts
// counting functions in front of glibc's allocator.
#define _POSIX_C_SOURCE 200809L  // NOLINT
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <weir/weir.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define HAS_SANITIZER
#endif
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(HAS_SANITIZER)
int main(void) { return puts("skipped: a sanitizer has the allocator"), 77; }
#else

static size_t allocations;

// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, readability-*): glibc's names
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) { return ++allocations, __libc_malloc(size); }
void* calloc(size_t count, size_t size) { return ++allocations, __libc_calloc(count, size); }
void* realloc(void* block, size_t size) { return ++allocations, __libc_realloc(block, size); }
void* aligned_alloc(size_t align, size_t size) {
  return ++allocations, __libc_memalign(align, size);
}
// NOLINTEND(*-reserved-identifier, cert-dcl*, readability-*)

static char name[64];
static int failures;

static void check(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, weir_last_error());
  ++failures;
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define CHECK_ALLOCATES_NOTHING(condition) \
  (allocations = 0, CHECK(condition), check(allocations == 0, "allocates: " #condition, __LINE__))

enum reader { receiver, subscriber, tap };

// The reader comes first, so its rings are mapped during a later call.
static void use(enum reader reader, unsigned flags, int has_descriptors) {
  const weir_options options = {1, 1, 1, 1, 16, 0, NULL, 0, flags | WEIR_ANY_CAPACITY};
  const char bytes[17] = {0};
  weir_end *tx, *rx;
  weir_part part;
  void* slots;
  int descriptor;
  allocations = 0;
  CHECK((reader == receiver     ? weir_open_receiver(name, &options, &rx)
         : reader == subscriber ? weir_subscribe(name, &options, NULL, &rx)
                                : weir_open_tap(name, &options, &rx)) == WEIR_OK);
  CHECK(allocations != 0);  // so they are counted
  CHECK_ALLOCATES_NOTHING(weir_receive(rx, 0, 0, &part) == WEIR_TIMEOUT);
  CHECK((reader == receiver ? weir_open_sender : weir_open_publisher)(name, &options, &tx) == 0);
  if (has_descriptors)
    CHECK(!weir_descriptor(tx, &descriptor) && !weir_descriptor(rx, &descriptor));

  CHECK_ALLOCATES_NOTHING(weir_receive(rx, 0, 0.001, &part) == WEIR_TIMEOUT);
  CHECK_ALLOCATES_NOTHING(weir_wait_for_receivers(tx, 1, 0.001) ==
                          (reader == tap ? WEIR_TIMEOUT : WEIR_OK));
  CHECK_ALLOCATES_NOTHING(weir_send(tx, bytes, 8, 0, NULL) == WEIR_OK);
  CHECK_ALLOCATES_NOTHING(weir_reserve(tx, 8, 0, &slots) == WEIR_OK);
  CHECK_ALLOCATES_NOTHING(weir_commit(tx, 9) == WEIR_INVALID && weir_commit(tx, 8) == WEIR_OK);
  CHECK_ALLOCATES_NOTHING(weir_signal(tx, bytes, 0) == (flags != 0 ? WEIR_INVALID : WEIR_OK));
  CHECK_ALLOCATES_NOTHING(weir_reserve(tx, 17, 0, &slots) == WEIR_INVALID);
  CHECK_ALLOCATES_NOTHING(weir_receive(rx, 17, 0, &part) == WEIR_INVALID);
  CHECK_ALLOCATES_NOTHING(weir_receive(tx, 0, 0, &part) == WEIR_INVALID);
  CHECK_ALLOCATES_NOTHING(weir_send(tx, bytes, 1, -1, NULL) == WEIR_INVALID);
  if (reader == tap) {
    for (int i = 0; i < 1000; ++i) CHECK_ALLOCATES_NOTHING(weir_send(tx, bytes, 16, 0, NULL) == 0);
    CHECK_ALLOCATES_NOTHING(weir_signal(tx, bytes, 0) == (flags != 0 ? WEIR_INVALID : WEIR_OK));
    CHECK_ALLOCATES_NOTHING(weir_receive(rx, 0, 0, &part) == WEIR_GAP);
  } else {
    CHECK_ALLOCATES_NOTHING(weir_send(tx, bytes, 1, 0, NULL) == WEIR_TIMEOUT);
    CHECK_ALLOCATES_NOTHING(weir_send(tx, bytes, 1, 0.002, NULL) == WEIR_TIMEOUT);
    CHECK_ALLOCATES_NOTHING(weir_receive(rx, 0, 0, &part) == WEIR_OK);
  }
  CHECK_ALLOCATES_NOTHING(weir_release(rx) == WEIR_OK && weir_end_status(tx) == WEIR_OK);
  CHECK_ALLOCATES_NOTHING(weir_position(rx) > 0 && weir_size(rx) <= weir_capacity(rx));

  allocations = 0;
  has_descriptors ? weir_abort(tx) : weir_close(tx);
  weir_status status = WEIR_OK;
  while (status == WEIR_OK) status = weir_receive(rx, 0, WEIR_FOREVER, &part);
  CHECK(status == (has_descriptors ? WEIR_PEER_DIED : WEIR_CLOSED) && allocations == 0);
  weir_close(rx);
  CHECK(allocations == 0);
}

int main(void) {
  snprintf(name, sizeof name, "weir-test-allocation-%ld", (long)getpid());
  for (enum reader reader = receiver; reader <= tap; ++reader) {
    for (int has_descriptors = 0; has_descriptors < 2; ++has_descriptors) {
      use(reader, 0, has_descriptors);
      use(reader, WEIR_MESSAGES, has_descriptors);
    }
  }
  weir_remove_channel(name);
  return failures != 0;
}
#endif
