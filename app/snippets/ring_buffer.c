#include <stdbool.h>
#include <stdio.h>

#define CAPACITY 8

typedef struct {
    int items[CAPACITY];
    size_t head;
    size_t count;
} RingBuffer;

/* Add a reading, overwriting the oldest one when the buffer is full */
static void ring_push(RingBuffer *ring, int value) {
    ring->items[(ring->head + ring->count) % CAPACITY] = value;
    if (ring->count == CAPACITY) {
        ring->head = (ring->head + 1) % CAPACITY;
    } else {
        ring->count++;
    }
}

/* Remove the oldest reading; returns false if there is none */
static bool ring_pop(RingBuffer *ring, int *value) {
    if (ring->count == 0) {
        return false;
    }
    *value = ring->items[ring->head];
    ring->head = (ring->head + 1) % CAPACITY;
    ring->count--;
    return true;
}

int main(void) {
    RingBuffer ring = {0};
    for (int i = 1; i <= 12; i++) {
        ring_push(&ring, i * i);
    }

    int value;
    while (ring_pop(&ring, &value)) {
        printf("%d\n", value);
    }
    return 0;
}
