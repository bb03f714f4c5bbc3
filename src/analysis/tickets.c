#include "analysis/tickets.h"

/* Few enough for a 32-bit hash to reach them all evenly. */
#define MOST_TICKETS 0x1p24

static uint32_t common_divisor(uint32_t a, uint32_t b) {
    while (b != 0) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static double weight_of(const sim_tickets *tickets, const rondo_ring *ring, size_t holder) {
    return rondo_ring_node(ring, tickets->holders[holder].server)->weight;
}

static double weight_per_ticket(const sim_tickets *tickets, const rondo_ring *ring) {
    double total = 0;
    bool whole = true;
    for (size_t i = 0; i < tickets->holder_count; i++) {
        double weight = weight_of(tickets, ring, i);
        total += weight;
        whole = whole && total <= MOST_TICKETS && weight == (double)(uint32_t)weight;
    }
    return whole ? 1 : total / MOST_TICKETS;
}

void rondo_tickets_deal(sim_tickets *tickets, const rondo_ring *ring) {
    tickets->count = 0;
    if (tickets->holder_count == 0) {
        return;
    }
    double unit = weight_per_ticket(tickets, ring);
    uint32_t divisor = 0;
    for (size_t i = 0; i < tickets->holder_count; i++) {
        uint32_t held = (uint32_t)(weight_of(tickets, ring, i) / unit + 0.5);
        tickets->holders[i].end = held > 0 ? held : 1;
        divisor = common_divisor(tickets->holders[i].end, divisor);
    }
    for (size_t i = 0; i < tickets->holder_count; i++) {
        tickets->count += tickets->holders[i].end / divisor;
        tickets->holders[i].end = tickets->count;
    }
    /* A step of the golden ratio spreads each server's turns evenly through the round. */
    bool equal = tickets->count == tickets->holder_count;
    tickets->stride = equal ? 1 : (uint32_t)(tickets->count * 0.6180339887);
    while (common_divisor(tickets->stride, tickets->count) != 1) {
        tickets->stride++;
    }
}

rondo_index rondo_tickets_holder(const sim_tickets *tickets, uint64_t number) {
    if (tickets->count == 0) {
        return RONDO_NO_NODE;
    }
    uint32_t ticket = (uint32_t)(number % tickets->count);
    if (tickets->count == tickets->holder_count) {
        return tickets->holders[ticket].server;
    }
    size_t at = 0;
    for (size_t span = tickets->holder_count; span > 1; span -= span / 2) {
        at += tickets->holders[at + span / 2 - 1].end <= ticket ? span / 2 : 0;
    }
    return tickets->holders[at].server;
}

rondo_index rondo_tickets_next_turn(sim_tickets *tickets) {
    if (tickets->count == 0) {
        return RONDO_NO_NODE;
    }
    uint32_t turn = tickets->turn % tickets->count;
    tickets->turn = turn + tickets->stride;
    return rondo_tickets_holder(tickets, turn);
}
