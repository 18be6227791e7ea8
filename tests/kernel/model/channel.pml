/* The channel's protocol: credit, looks, signals, sleep, wake and close, in every interleaving,
 * for each capacity, threshold and script up to the bounds below. Memory is sequentially
 * consistent here; memory_model.cpp checks that the code earns that, and notices.pml has the rest
 * of the notice word.
 */
#include "fault.pml"
#define NO_RECHECK 1        /* an end sleeps without another look after setting its flag */
#define RECHECK_DATA_ONLY 2 /* that look leaves out the control ring */
#define NO_LOOK 3           /* an end lives on credit alone, as in the paper */
#define CONTROL_FIRST 4     /* the receiver reads the control ring before the sender's position */
#define CREDIT_FIRST 5      /* the sender grants credit for items before that for signals */
#define CLOSED_LAST 6       /* the receiver asks whether the sender has closed only after looking */

#ifdef LONG
#define MAX_CAPACITY 3
#define MAX_SENDS 4
#else
#define MAX_CAPACITY 2
#define MAX_SENDS 3
#endif
#define MAX_SIGNAL_CAPACITY 2

#define TX 0
#define RX 1

byte capacity, signal_capacity, threshold, signal_threshold;

/* Shared. Each end stores its own positions, credits and state, and both change the notices. */
byte position[2], credit[2], signals[2], signal_credit[2];
byte place[MAX_SIGNAL_CAPACITY];
bit peer_has_closed[2], peer_is_asleep[2];
bit parked[2]; /* in the kernel, on the futex */

/* For the assertions alone. */
byte signals_before[MAX_SENDS];

inline notify(me) {
  if
  :: peer_is_asleep[me] -> peer_is_asleep[me] = 0; parked[1 - me] = 0
  :: else
  fi
}

/* `heard` and `known` are the other end's positions in the two rings, as far as this end knows. */
inline learn(theirs) {
  heard = (theirs > heard -> theirs : heard)
}

inline learn_signals(theirs, both_rings) {
  known = (both_rings && theirs > known -> theirs : known)
}

inline learn_both(their_items, their_signals, both_rings) {
  if
  :: atomic { fault == CONTROL_FIRST -> learn_signals(their_signals, both_rings) };
     learn(their_items)
  :: atomic { fault != CONTROL_FIRST -> learn(their_items) };
     learn_signals(their_signals, both_rings)
  fi
}

inline catch_up(me, look, both_rings, enough) {
  learn_both(credit[1 - me], signal_credit[1 - me], both_rings);
  if
  :: look && !(enough) && fault != NO_LOOK ->
     learn_both(position[1 - me], signals[1 - me], both_rings)
  :: else
  fi
}

inline advance(me) {
  position[me]++;
  notify(me)
}

#define IS_DUE(passed, granted, step) (passed > granted && passed - granted >= step)

inline grant(me) {
  if
  :: atomic { fault == CREDIT_FIRST -> credit[me] = position[me] };
     signal_credit[me] = signals[me]
  :: atomic { fault != CREDIT_FIRST -> signal_credit[me] = signals[me] };
     credit[me] = position[me]
  fi;
  if
  :: fault == NO_LOOK -> notify(me)
  :: else
  fi
}

inline grant_if_due(me) {
  if
  :: IS_DUE(position[me], credit[me], threshold) ||
     IS_DUE(signals[me], signal_credit[me], signal_threshold) -> grant(me)
  :: else
  fi
}

inline close(me) {
  if
  :: fault == NO_LOOK -> grant(me)
  :: else
  fi;
  peer_has_closed[1 - me] = 1;
  notify(me)
}

/* Returns with `ready` or `gone` set. The futex sleeps only if no wake-up has been claimed, which
 * its one sleeper's flag shows. */
#define AWAIT(me, check) \
  if :: check(false, true) :: check(true, true) fi; \
  do \
  :: ready || gone -> break \
  :: else -> \
     peer_is_asleep[1 - me] = 1; \
     if \
     :: fault != NO_RECHECK -> check(true, fault != RECHECK_DATA_ONLY) \
     :: else \
     fi; \
     parked[me] = !ready && !gone && peer_is_asleep[1 - me]; \
     !parked[me]; \
     peer_is_asleep[1 - me] = 0; \
     check(true, true) \
  od

#define HAS_ROOM (position[TX] - heard < capacity)
#define HAS_SIGNAL_ROOM (signals[TX] - known < signal_capacity)

inline room_for_item(look, both_rings) {
  gone = peer_has_closed[TX];
  if
  :: HAS_ROOM && !IS_DUE(position[TX], credit[TX], threshold) /* the fast path */
  :: else -> grant_if_due(TX)
  fi;
  if
  :: !HAS_ROOM -> catch_up(TX, look, true, HAS_ROOM)
  :: else
  fi;
  ready = HAS_ROOM
}

inline room_for_signal(look, both_rings) {
  gone = peer_has_closed[TX];
  if
  :: HAS_SIGNAL_ROOM && !IS_DUE(signals[TX], signal_credit[TX], signal_threshold)
  :: else -> grant_if_due(TX)
  fi;
  if
  :: !HAS_SIGNAL_ROOM -> catch_up(TX, look, both_rings, HAS_SIGNAL_ROOM)
  :: else
  fi;
  ready = HAS_SIGNAL_ROOM
}

proctype sender() {
  byte heard, known;
  bit ready, gone;
  do
  :: !gone && position[TX] + signals[TX] < MAX_SENDS ->
     AWAIT(TX, room_for_item);
     if
     :: !gone ->
        d_step {
          assert(position[TX] - position[RX] < capacity);
          signals_before[position[TX]] = signals[TX]
        };
        advance(TX)
     :: else
     fi
  :: !gone && position[TX] + signals[TX] < MAX_SENDS ->
     AWAIT(TX, room_for_signal);
     if
     :: !gone ->
        place[signals[TX] % signal_capacity] = position[TX];
        signals[TX]++;
        notify(TX)
     :: else
     fi
  :: break
  od;
  /* The sender may go idle until all has arrived: nothing may need a flush or a close. */
  if
  :: skip
  :: skip; (position[RX] == position[TX] && signals[RX] == signals[TX]) || peer_has_closed[TX]
  fi;
  close(TX)
}

#define SIGNAL_KNOWN (known > signals[RX])
#define HAS_ITEM (heard > position[RX])
#define NEXT_PLACE place[signals[RX] % signal_capacity]

inline anything(look, both_rings) {
  gone = peer_has_closed[RX] && fault != CLOSED_LAST;
  grant_if_due(RX);
  if
  :: !HAS_ITEM && !SIGNAL_KNOWN ->
     catch_up(RX, (look || gone), both_rings, (HAS_ITEM || SIGNAL_KNOWN))
  :: else
  fi;
  if
  :: SIGNAL_KNOWN -> learn(NEXT_PLACE)
  :: else
  fi;
  d_step {
    gone = (fault == CLOSED_LAST -> peer_has_closed[RX] : gone);
    ready = HAS_ITEM || SIGNAL_KNOWN;
    gone = gone && both_rings
  }
}

proctype receiver() {
  byte heard, known;
  bit ready, gone;
  do
  :: AWAIT(RX, anything);
     if
     :: !ready ->
        assert(position[RX] == position[TX] && signals[RX] == signals[TX]);
        break
     :: ready && SIGNAL_KNOWN && NEXT_PLACE == position[RX] ->
        signals[RX]++;
        notify(RX)
     :: else ->
        assert(position[RX] < position[TX] && signals_before[position[RX]] == signals[RX]);
        advance(RX)
     fi
  :: break /* it may leave at any time */
  od;
  close(RX)
}

init {
  atomic {
    choose_fault();
    select(capacity : 1 .. MAX_CAPACITY);
    select(signal_capacity : 1 .. MAX_SIGNAL_CAPACITY);
    select(threshold : 0 .. capacity - 1);
    signal_threshold = (threshold == 0 -> 0 : signal_capacity / (capacity / threshold));
    run sender();
    run receiver()
  }
}
