/* Subscribers take a broadcast's seat, one after another, while the publisher uses room that it
 * found earlier. Each may leave or die at any step. Memory is sequentially consistent here;
 * memory_model.cpp checks that the code earns that. Each fault must fail an assertion.
 */
#include "fault.pml"
#define STARTS_BEFORE_SEAT 1 /* a subscriber reads the publisher's position only before it sits */
#define SIGNALS_FIRST 2      /* it reads the position in the control ring first */
#define NO_SPARE_SLOT 3      /* the control ring has only as many slots as its capacity */
#define STARTS_ANYWHERE 4    /* it does not drop the rest of a frame */
#define COUNTS_JOINING 5     /* `wait_for_receivers` counts one whose start is not yet fixed */

#ifdef LONG
#define SENDS 5
#else
#define SENDS 3
#endif
#define MAX_CAPACITY 2
#define SIGNAL_CAPACITY 1
#define SIGNAL_SLOTS (SIGNAL_CAPACITY + (fault != NO_SPARE_SLOT))

byte capacity;
byte position, signals; /* the publisher's */
byte slots[MAX_CAPACITY], places[SIGNAL_CAPACITY + 1];
byte seat_position, seat_signals;
bit used, present, joining;

/* For the assertions alone. */
byte frame_start[SENDS + 1];
bit is_counted;

#define EARLIER(a, b) ((a) < (b) -> (a) : (b))
#define LATER(a, b) ((a) < (b) -> (b) : (a))

inline ask_for_room() {
  is_asked = used;
  if
  :: is_asked && present ->
     horizon = LATER(horizon, EARLIER(seat_position, position) + capacity);
     signal_horizon = LATER(signal_horizon, EARLIER(seat_signals, signals) + SIGNAL_CAPACITY)
  :: else -> d_step { horizon = position + capacity; signal_horizon = signals + SIGNAL_CAPACITY }
  fi;
  is_asked = 0
}

proctype publisher() {
  byte horizon, signal_horizon;
  bit is_asked;
  if
  :: d_step { used && present && (!joining || fault == COUNTS_JOINING) -> is_counted = 1 }
  :: skip
  fi;
  do
  :: position + signals == SENDS -> break
  :: else ->
     if
     :: ask_for_room()
     :: d_step { position < horizon -> slots[position % capacity] = position + 1 };
        position++
     :: d_step { signals < signal_horizon -> places[signals % SIGNAL_SLOTS] = position };
        d_step { signals++; frame_start[signals] = position }
     fi
  od
}

inline read_positions() {
  if
  :: fault == SIGNALS_FIRST -> at_signals = signals; at = position
  :: else -> at = position; at_signals = signals
  fi
}

inline move_seat() {
  seat_signals = at_signals;
  seat_position = at
}

inline take_seat() {
  read_positions();
  move_seat();
  d_step { present = 1; joining = 1 };
  used = 1;
  if
  :: fault != STARTS_BEFORE_SEAT -> read_positions()
  :: else
  fi;
  d_step {
    place = (at_signals == 0 -> 0 : places[(at_signals - 1) % SIGNAL_SLOTS]);
    drops = place < at && fault != STARTS_ANYWHERE;
    at = LATER(at, place);
    place = 0
  };
  move_seat();
  d_step {
    assert(drops || at == frame_start[at_signals]);
    assert(!is_counted || at + at_signals == 0);
    joining = 0
  }
}

#define KNOWS_SIGNAL (seat_signals < signals)
#define NEXT_PLACE places[seat_signals % SIGNAL_SLOTS]

inline read_on() {
  do
  :: d_step {
       KNOWS_SIGNAL && NEXT_PLACE <= seat_position ->
       assert(NEXT_PLACE == seat_position && NEXT_PLACE == frame_start[seat_signals + 1]);
       seat_signals++
     }
  :: d_step {
       seat_position < position && !(KNOWS_SIGNAL && NEXT_PLACE <= seat_position) ->
       assert(slots[seat_position % capacity] == seat_position + 1);
       seat_position++
     }
  od
}

bit leaves;

proctype subscribers() {
  byte at, at_signals, place;
  bit drops;
  do
  :: { take_seat(); read_on() } unless { leaves };
     d_step { present = 0; is_counted = 0; leaves = 0; at = 0; at_signals = 0; drops = 0 }
  od
}

proctype fate() {
  do
  :: leaves = 1
  od
}

init {
  atomic {
    choose_fault();
    select(capacity : 1 .. MAX_CAPACITY);
    run publisher();
    run subscribers();
    run fate()
  }
}
