/* weir's named channels and broadcasts for C, and for any language that can call C. The other ends
 * may be in C, C++ or Python. Link with weir::c, or with `pkg-config --libs weir-c`.
 *
 * An end belongs to one thread at a time, in the process that opened it. A timeout is in seconds:
 * 0 does not wait, and WEIR_FOREVER has no limit. Once an end is open, no call on it allocates,
 * but for the first weir_descriptor and a call that gives WEIR_ERROR. */
#ifndef WEIR_WEIR_H
#define WEIR_WEIR_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */

#define WEIR_FOREVER HUGE_VAL

/* After any but WEIR_OK, weir_last_error has a message. */
typedef enum weir_status {
  WEIR_OK = 0,
  WEIR_TIMEOUT = 1,   /* the channel was only full or empty */
  WEIR_CLOSED = 2,    /* the other end has closed; a receiver has got all that was sent */
  WEIR_PEER_DIED = 3, /* the same, but it died, or was a sender and aborted */
  WEIR_INVALID = 4,   /* an argument is wrong, and nothing was sent */
  WEIR_ERROR = 5,     /* the ends disagree, the channel is damaged, or the system refused */
  WEIR_GAP = 6        /* a tap has missed something, and can go on: see weir_receive */
} weir_status;

enum weir_flag {
  WEIR_MESSAGES = 1,     /* byte messages: the sizes and alignments are not read */
  WEIR_ANY_CAPACITY = 2, /* takes the capacities of the other end */
  WEIR_RESIDENT = 4,     /* touches and locks the memory now */
  WEIR_SPIN = 8          /* never sleeps while it waits */
};

/* A member that is 0 has its default. Only the item's size and alignment have none. */
typedef struct weir_options {
  size_t item_size;
  size_t item_alignment;
  size_t signal_size; /* no signals */
  size_t signal_alignment;
  size_t capacity;        /* 1,024 items, or bytes of messages */
  size_t signal_capacity; /* as in C++: `capacity`, or fewer for a large ring of messages */
  const char* schema;     /* empty */
  unsigned permissions;   /* 0600 */
  unsigned flags;         /* any of weir_flag */
} weir_options;

/* A run of items, a signal or a message, in the channel's own memory. */
typedef struct weir_part {
  const void* data;
  size_t count; /* of items, or of a message's bytes; 0 for a signal */
  int is_signal;
} weir_part;

/* What a tap has missed. */
typedef struct weir_gap {
  uint64_t items; /* or messages */
  uint64_t signals;
} weir_gap;

/* A sender or publisher, or else a receiver, subscriber or tap. A call that is for the other kind
 * gives WEIR_INVALID. */
typedef struct weir_end weir_end;

/* NOLINTEND(modernize-use-using) */

/* Claims an end of the channel `name`, which the first end to come creates. Neither waits for the
 * other. A receiver starts with what no earlier one has taken. On failure `*end` is null. */
weir_status weir_open_sender(const char* name, const weir_options* options, weir_end** end);
weir_status weir_open_receiver(const char* name, const weir_options* options, weir_end** end);

/* The same for a broadcast, whose readers take the publisher's capacities. A subscriber misses
 * nothing, and so can hold the publisher up. Unless `id` is null, its place is kept while it is
 * away. A tap never holds the publisher up. */
weir_status weir_open_publisher(const char* name, const weir_options* options, weir_end** end);
weir_status weir_subscribe(const char* name, const weir_options* options, const char* id,
                           weir_end** end);
weir_status weir_open_tap(const char* name, const weir_options* options, weir_end** end);

/* Gives up the place that is kept for `id`, if there is one. */
weir_status weir_unsubscribe(const char* name, const char* id);

/* Closes and frees an end, which may be null. All that it has sent is still delivered, and a part
 * on loan is taken. */
void weir_close(weir_end* end);

/* The same for an end whose work has failed. A sender's stream ends as WEIR_PEER_DIED, after all
 * that it has sent. What a receiver has not taken, with any part on loan, waits for the next. */
void weir_abort(weir_end* end);

/* Frees a name, if it is taken, and discards a stream that waits under it. */
weir_status weir_remove_channel(const char* name);

/* Waits until `count` receivers are attached: 1 for a channel, or a publisher's subscribers. */
weir_status weir_wait_for_receivers(weir_end* sender, size_t count, double timeout);

/* Copies `count` items in, or one message of `count` bytes. Unless `sent` is null it gets how many
 * were sent, also on failure. A message is sent whole or not at all. */
weir_status weir_send(weir_end* sender, const void* items, size_t count, double timeout,
                      size_t* sent);

/* Gives `count` slots in one piece to write in place. weir_commit sends the first `count` of them,
 * as items or as one message, and gives up the rest. */
weir_status weir_reserve(weir_end* sender, size_t count, double timeout, void** slots);
weir_status weir_commit(weir_end* sender, size_t count);

/* Sends a signal that arrives after every item so far, and before every later one. */
weir_status weir_signal(weir_end* sender, const void* value, double timeout);

/* Lends the next part until the next weir_receive, weir_release or weir_close. Only then is it
 * taken. A `count` of 0 gives what has come. Otherwise a run has `count` items, or fewer only
 * before a signal or the end; that is not for messages or taps. With WEIR_GAP, `part->data` is a
 * weir_gap. */
weir_status weir_receive(weir_end* receiver, size_t count, double timeout, weir_part* part);
weir_status weir_release(weir_end* receiver);

/* WEIR_OK while the end can go on, and otherwise WEIR_CLOSED or WEIR_PEER_DIED. It does not wait.
 * A sender with room sees no death unless it asks this. */
weir_status weir_end_status(weir_end* end);

/* The items or messages that have been sent, or taken, since the ring was made, also by earlier
 * ends. So it is the number of the first one on loan. This and the next three give 0 for null. */
uint64_t weir_position(const weir_end* end);
/* The same for signals. */
uint64_t weir_signal_position(const weir_end* end);
/* The items or messages in the channel, with those on loan. */
size_t weir_size(const weir_end* end);
/* In items, or bytes of messages. A reader that takes the sender's may see it change once. */
size_t weir_capacity(const weir_end* end);

/* For poll and epoll: readable whenever the end's next call would not wait, and while it has a part
 * on loan. Now and then it is readable in vain. Do not read or close it. */
weir_status weir_descriptor(weir_end* end, int* descriptor);

/* The message of this thread's latest failure. It is good until the thread's next one. */
const char* weir_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
