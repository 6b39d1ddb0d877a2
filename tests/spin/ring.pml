/* ring.toml in Promela: two vector cores post into their rings, and the cube core serves both.
 *
 * The steps are kfcheck's: a core runs up to a cache miss, a write-back or a wait, and a DMA lands in a step of its
 * own. A spin that can see nothing new is blocked. A message is only its number, and nothing is computed.
 * Each of NO_INVALIDATE, NO_WRITE_BACK and NO_WAIT plants one fault.
 */
#define SLOTS 8
#define REQUESTS 10

#define FREE 0
#define QUIT (REQUESTS + 1)
#define GARBAGE 254
#define ABSENT 255
#define CLEAR 255

byte memory[2 * SLOTS] = GARBAGE;
/* The cached copies of each slot's first line. A store dirties one line at a time. */
byte senderCopy[2 * SLOTS] = ABSENT;
byte receiverCopy[2 * SLOTS] = ABSENT;
bit receiverDirty[2 * SLOTS];
/* The slot, or CLEAR, and the message. One transfer is in flight at a time. */
chan mte3[2] = [1] of { byte, byte };
byte ready;
byte served[2];

proctype dma(byte core) {
  byte slot, message;
end:
  do
  :: atomic {
       mte3[core] ? slot, message;
       if
       :: slot == CLEAR -> for (slot : core * SLOTS .. core * SLOTS + SLOTS - 1) { memory[slot] = FREE }
       :: else -> memory[slot] = message
       fi;
       slot = 0; message = 0
     }
  od
}

proctype sender(byte core) {
  byte slot = core * SLOTS;
  byte message = 1;
  mte3[core] ! CLEAR, 0;
  empty(mte3[core]);
  ready++;
  do
  :: /* dcci, and a load that misses */
     atomic {
       senderCopy[slot] = memory[slot];
#ifndef NO_WAIT
       if
       :: senderCopy[slot] != FREE -> goto taken
       :: else
       fi;
#endif
       assert(message <= served[core] + SLOTS);
       empty(mte3[core]);
       if
       :: message == QUIT -> senderCopy[slot] = QUIT; break
       :: else -> mte3[core] ! slot, message
       fi;
       message++;
       slot = core * SLOTS + (slot + 1) % SLOTS;
       senderCopy[slot] = ABSENT;
       goto next
     };
taken:
     atomic { memory[slot] != senderCopy[slot] -> senderCopy[slot] = ABSENT };
next:
     skip
  od;
  /* QUIT goes through the cache. Its eviction and its dcci are the same write. */
  atomic { memory[slot] = senderCopy[slot]; senderCopy[slot] = ABSENT }
}

inline drop(line) {
  if
  :: receiverDirty[line] -> memory[line] = receiverCopy[line]; receiverDirty[line] = 0
  :: else
  fi;
  receiverCopy[line] = ABSENT
}

/* A clean line's eviction shows only at its next use, so that is where it is chosen. */
inline load(line) {
  if
  :: receiverCopy[line] == ABSENT || !receiverDirty[line] -> receiverCopy[line] = memory[line]
  :: receiverCopy[line] != ABSENT -> assert(receiverDirty[line] || receiverCopy[line] == memory[line])
  fi
}

#define cursor(ring) ((ring) * SLOTS + served[ring] % SLOTS)

proctype dispatcher() {
  byte ring, slot, quits;
  bit progressed;
  ready == 2;
  do
  :: ring < 2 ->
     atomic {
       slot = cursor(ring);
#ifndef NO_INVALIDATE
       drop(slot);
#endif
       load(slot);
       if
       :: receiverCopy[slot] == FREE -> goto passOn
       :: else -> assert(receiverCopy[slot] == served[ring] + 1)
       fi
     };
     /* The engine computes, and the service reads the message again. */
     atomic {
       load(slot);
       assert(receiverCopy[slot] == served[ring] + 1);
       quits = quits + (receiverCopy[slot] == QUIT);
       served[ring]++;
       progressed = 1;
       receiverCopy[slot] = FREE;
       receiverDirty[slot] = 1
     };
     atomic {
#ifndef NO_WRITE_BACK
       drop(slot);
#endif
       assert(memory[slot] != served[ring])
     };
passOn:
     atomic { ring++; slot = 0 }
  :: ring == 2 && quits == 2 -> break
  :: atomic {
       ring == 2 && quits < 2 &&
       (progressed || memory[cursor(0)] != receiverCopy[cursor(0)] || memory[cursor(1)] != receiverCopy[cursor(1)]) ->
       ring = 0; progressed = 0
     }
  od
}

/* A dirty line may go out at any time. Only the last one served in a ring is tried, which is all that can be dirty
 * unless a fault has already been found. */
#define lastServed(ring) ((ring) * SLOTS + (served[ring] + SLOTS - 1) % SLOTS)

proctype evictor() {
end:
  do
  :: atomic { receiverDirty[lastServed(0)] -> drop(lastServed(0)) }
  :: atomic { receiverDirty[lastServed(1)] -> drop(lastServed(1)) }
  od
}

init {
  atomic { run dma(0); run dma(1); run sender(0); run sender(1); run dispatcher(); run evictor() }
}
