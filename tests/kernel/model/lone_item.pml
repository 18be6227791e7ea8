/* The copy of a lone item beside the sender's position. Item n is two words that both hold n. A
 * mark is a signal or the end of a stream, which no item may overtake. Memory is sequentially
 * consistent here; memory_model.cpp checks that the code earns that. Each fault must show as a
 * wrong item.
 */
#include "fault.pml"
#define NO_NUMBER 1      /* the receiver does not check which item the copy is of */
#define NO_SECOND_LOOK 2 /* it does not read the position again after the copy */
#define COPY_FIRST 3     /* the sender overwrites the copy before it moves its position */
#define MARKS_FIRST 4    /* the receiver looks for marks before it reads the copy, not after */

#define SENDS 4

byte position, copied, copy[2], marks;
byte marks_before[SENDS + 1]; /* for the assertion alone */

proctype sender() {
  byte item;
  for (item : 1 .. SENDS) {
    if
    :: marks++
    :: skip
    fi;
    marks_before[item] = marks;
    position = (fault == COPY_FIRST -> position : item);
    if
    :: copy[0] = item; copy[1] = item; copied = item
    :: skip /* none was asked for, or the item came by `commit` */
    fi;
    position = item
  }
}

/* Its watch on the position gives it no right to anything, so it may try for a copy at any time. */
proctype receiver() {
  byte item, marks_taken, words[2];
  bit is_whole;
  for (item : 1 .. SENDS) {
    is_whole = marks == marks_taken || fault != MARKS_FIRST;
    is_whole = is_whole && (copied == item || fault == NO_NUMBER);
    words[0] = copy[0];
    words[1] = copy[1];
    is_whole = is_whole && (position == item || fault == NO_SECOND_LOOK);
    is_whole = is_whole && (marks == marks_taken || fault == MARKS_FIRST);
    assert(!is_whole || (words[0] == item && words[1] == item));
    assert(!is_whole || marks_taken == marks_before[item]);
    d_step { position >= item -> marks_taken = marks_before[item]; words[0] = 0; words[1] = 0 }
  }
}

init {
  atomic { choose_fault(); run sender(); run receiver() }
}
