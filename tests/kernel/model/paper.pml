/* Algorithms 1 and 2 of Li and Buhler, as detail/paper/paper_edge.hpp reads them, for each
 * capacity, threshold and script up to the bounds below. The fault must show as a deadlock.
 */
#include "fault.pml"
#define THRESHOLD_IS_CAPACITY 1 /* as the paper's proof allows */

#define MAX_CAPACITY 3
#define MAX_CONTROL_CAPACITY 2
#define MAX_SENDS 6

byte capacity, control_capacity, threshold;

/* Items and signals are numbered in one sequence, from 1. A message's signal 0 is none. */
chan data = [MAX_CAPACITY] of { byte };
chan control = [MAX_CONTROL_CAPACITY] of { byte, byte };
byte sent;
bool ended;

inline send_message(signal) {
  len(control) < control_capacity;
  control ! balance, signal;
  balance = 0
}

proctype sender() {
  byte balance;
  do
  :: sent < MAX_SENDS ->
     sent++;
     len(data) < capacity;
     data ! sent;
     balance++;
     if
     :: balance > threshold -> send_message(0)
     :: else
     fi
  :: sent < MAX_SENDS ->
     sent++;
     send_message(sent)
  :: break
  od;
  send_message(0); /* the flush that the paper lacks */
  ended = true
}

inline deliver(number) {
  taken++;
  assert(number == taken)
}

proctype receiver() {
  byte balance, pending, item, taken;
  do
  :: balance > 0 ->
     data ? item;
     deliver(item);
     balance--
  :: balance == 0 && pending != 0 ->
     deliver(pending);
     control ? _, _;
     pending = 0
  :: balance == 0 && pending == 0 && nempty(control) ->
     /* A signal stays at the head until the credit that came with it is spent. */
     control ? <balance, pending>;
     if
     :: pending == 0 -> control ? _, _
     :: else
     fi
  :: balance == 0 && ended && empty(control) -> break
  od;
  assert(taken == sent)
}

init {
  atomic {
    choose_fault();
    select(capacity : 1 .. MAX_CAPACITY);
    select(control_capacity : 1 .. MAX_CONTROL_CAPACITY);
    select(threshold : 0 .. capacity - 1);
    threshold = (fault == THRESHOLD_IS_CAPACITY -> capacity : threshold);
    run sender();
    run receiver()
  }
}
