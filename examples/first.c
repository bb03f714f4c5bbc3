#include <rondo/ring.h>
#include <stdio.h>

int main(void) {
    rondo_ring *ring;
    const rondo_node *owner;
    rondo_error err;
    bool ok = rondo_ring_from_list("rondo", "cache-a:11211, cache-b:11211 2", &ring, &err) == 0 &&
              rondo_ring_lookup(ring, "alice", 5, &owner, &err) == 0;
    puts(ok ? owner->address : err.message);
    rondo_ring_release(ring);
    return !ok;
}
