/* The notice word, with all its flags, on processors with store buffers. Each waker stores its
 * position a few times, and no close follows. Each sleeper must see all of those stores, and waits
 * on the futex or on a descriptor. Either one sleeper has one or two wakers and may nap, as a
 * publisher does, or two sleepers share the word, as subscribers do.
 *
 * An exchange empties its thread's buffer. A grace period ends at a moment when all are empty.
 * Each fault must show as a lost wake-up.
 */
#include "fault.pml"
#define NO_GRACE 1             /* a sleeper that has just set `fence` relies on it */
#define NO_BARRIER 2           /* a waker does not empty its buffer before it claims the wake-up */
#define CLEARS_BLINDLY 3       /* it clears `fence` even if a sleeper has come since */
#define NO_EPOCHS 4            /* a sleeper relies on a `fence` that another has just set */
#define NO_COUNT 5             /* the futex is the flag, and not the count of wake-ups */
#define SHARERS_DISARM 6       /* a sleeper clears the flags that it shares with another */
#define ENDLESS_NAP 7          /* a nap has no time limit */
#define NAP_SKIPS_BARRIER 8    /* a waker that finds only a napper has no barrier, as in 0.2 */
#define NAP_HIDES_POLLING 9    /* it does not ring for a napper's wait set, as in 0.2 */
#define NO_ALARM 10            /* the descriptor does not become readable after the grace period */
#define DRAINS_AFTER_ARMING 11 /* a set forgets its rings after it has asked for one */
#define SILENT_IN_GRACE 12     /* it stops looking at a member before the grace period is over */
#define SILENT_BY_FLAG 13      /* it skips a member whose flag another sleeper has set again */
#define SILENT_BY_COUNT 14     /* it skips a member whose flag it has cleared itself */

byte wakers, stores, sleepers;
bit sleeps[2], polls[2]; /* the ways in which each sleeper waits */

byte position[2]; /* in memory */
byte buffered[2]; /* a waker's own view, which reaches memory later */

bit asleep, polling, napping, fence = 1;
byte epoch, wake_ups;

bit parked[2]; /* in the kernel, on the futex */
bit rung[2];   /* a descriptor is readable */

#define ARE_BUFFERS_EMPTY (position[0] == buffered[0] && position[1] == buffered[1])

proctype store_buffers() {
end:
  do
  :: d_step { position[0] != buffered[0] -> position[0]++ }
  :: d_step { position[1] != buffered[1] -> position[1]++ }
  od
}

inline claim_waiting() {
  position[me] = (fault == NO_BARRIER -> position[me] : buffered[me]);
  if
  :: fault == NAP_HIDES_POLLING && napping
  :: else ->
     wakes = asleep;
     rings = polling;
     wake_ups = wake_ups + (asleep || polling);
     asleep = 0;
     polling = 0
  fi
}

inline clear_fence() {
  if
  :: !(asleep || polling) || fault == CLEARS_BLINDLY -> fence = 0; epoch++
  :: else
  fi
}

inline claim_napping() {
  position[me] = buffered[me];
  wakes = wakes || napping;
  wake_ups = wake_ups + napping;
  napping = 0
}

proctype waker(bit me) {
  bit saw_fence, saw_nap, wakes, rings;
  do
  :: d_step { buffered[me] < stores -> buffered[me]++ };
     d_step {
       saw_nap = napping;
       saw_fence = fence && !(fault == NAP_SKIPS_BARRIER && napping && !asleep && !polling)
     };
     if
     :: saw_fence ->
        d_step { claim_waiting(); saw_fence = 0 };
        if
        :: d_step { !wakes && !rings -> clear_fence() } /* traffic has been dense */
        :: skip
        fi
     :: else
     fi;
     if
     :: d_step { saw_nap -> claim_napping(); saw_nap = 0 } /* half of the ring is free */
     :: saw_nap = 0
     fi;
     d_step { parked[0] = parked[0] && !wakes; parked[1] = parked[1] && !wakes; wakes = 0 };
     d_step {
       rung[0] = rung[0] || (rings && polls[0]);
       rung[1] = rung[1] || (rings && polls[1]);
       rings = 0
     }
  :: else -> break
  od
}

#define IS_READY (position[0] > taken && (wakers == 1 || position[1] > taken))
#define MAY_DISARM (sleepers == 1 || fault == SHARERS_DISARM)

/* With `may_sleep_until`, which follows it. */
inline arm(flag, count) {
  d_step {
    in_grace = in_grace || !fence || (epoch != my_epoch && fault != NO_EPOCHS);
    in_grace = in_grace && fault != NO_GRACE;
    my_epoch = epoch;
    count = wake_ups;
    fence = 1;
    flag = 1
  };
  if
  :: d_step { in_grace && ARE_BUFFERS_EMPTY -> in_grace = 0 }
  :: skip
  fi
}

inline sleep() {
  arm(asleep, futex);
  if
  :: !IS_READY && !in_grace ->
     parked[me] = (fault == NO_COUNT -> asleep : wake_ups == futex);
     !parked[me]
  :: else /* a wait with a time limit may as well end at once */
  fi;
  d_step { asleep = asleep && !MAY_DISARM; futex = 0 }
}

inline nap() {
  d_step { napping = 1; futex = wake_ups };
  if
  :: !IS_READY && fault == ENDLESS_NAP -> parked[me] = wake_ups == futex; !parked[me]
  :: else
  fi;
  d_step { napping = 0; futex = 0 }
}

#define IS_SILENT (was_silent && (polling || fault == SILENT_BY_COUNT) && \
                   (wake_ups == armed || fault == SILENT_BY_FLAG))

/* An empty `try_wait`, and then perhaps a wait for the descriptor. */
inline wait_in_set() {
  rung[me] = rung[me] && fault == DRAINS_AFTER_ARMING;
  if
  :: IS_SILENT
  :: else ->
     was_silent = 0;
     arm(polling, armed);
     d_step {
       has_alarm = in_grace && fault != NO_ALARM;
       was_armed = !in_grace || fault == SILENT_IN_GRACE
     }
  fi;
  rung[me] = rung[me] && fault != DRAINS_AFTER_ARMING;
  if
  :: IS_SILENT
  :: else -> d_step { is_found = IS_READY; was_silent = was_armed && !is_found }
  fi;
  if
  :: !is_found -> rung[me] || has_alarm
  :: !is_found /* the thread has something else to do */
  :: polling = polling && !MAY_DISARM /* this member is ready, or another */
  fi;
  d_step { is_found = 0; has_alarm = 0; was_armed = 0; armed = armed * was_silent }
}

proctype sleeper(bit me) {
  byte taken, my_epoch, futex, armed;
  bit in_grace, has_alarm, was_armed, was_silent, is_found;
  do
  :: d_step { IS_READY -> taken++ }
  :: taken < stores && sleeps[me] -> sleep()
  :: taken < stores && sleepers == 1 -> nap()
  :: taken < stores && polls[me] -> wait_in_set()
  :: d_step { /* forgetting saves states */
       taken == stores -> my_epoch = 0; armed = 0; in_grace = 0; was_silent = 0;
       polls[me] = 0; sleeps[me] = 0; rung[me] = 0
     };
     break
  od
}

init {
  atomic {
    choose_fault();
    wakers = 1;
    sleepers = 1;
    if
    :: stores = 2; sleepers = 2; sleeps[0] = 1; sleeps[1] = 1
    :: stores = 2; sleeps[0] = 1; polls[0] = 1
    :: stores = 1; wakers = 2; sleeps[0] = 1; polls[0] = 1
    :: stores = 2; sleepers = 2; polls[0] = 1; polls[1] = 1
#ifdef LONG
    :: stores = 3; sleeps[0] = 1; polls[0] = 1
    :: stores = 2; wakers = 2; sleeps[0] = 1; polls[0] = 1
    :: stores = 2; sleepers = 2; sleeps[0] = 1; polls[0] = 1; sleeps[1] = 1; polls[1] = 1
#endif
    fi;
    run store_buffers();
    run waker(0);
    run sleeper(0);
    if
    :: wakers == 2 -> run waker(1)
    :: sleepers == 2 -> run sleeper(1)
    :: else
    fi
  }
}
