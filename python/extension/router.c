/*
 * The base of rondo.Router. The interpreter's lock makes one handle enough for all threads. But
 * making a Python object can run a finalizer and let another thread in, so whatever the handle
 * lends is copied, and its ring held, before any is made.
 */
#include "module.h"

#include "base/support.h"

#include <time.h>

typedef struct router_object {
    PyObject ob_base;
    rondo_router *router;
    ring_object *ring;
    PyObject *clock; /* NULL for the system's */
} router_object;

/* ---- Life ---- */

static int router_traverse(router_object *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(&self->ob_base));
    Py_VISIT(self->clock);
    return 0;
}

static int router_clear(router_object *self) {
    Py_CLEAR(self->clock);
    return 0;
}

static void router_dealloc(router_object *self) {
    PyObject_GC_UnTrack(self);
    router_clear(self);
    rondo_router_free(self->router);
    Py_XDECREF(self->ring);
    PyTypeObject *type = Py_TYPE(&self->ob_base);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

static PyObject *router_new(PyTypeObject *type, PyObject *args, PyObject *changes) {
    ring_object *ring;
    PyObject *clock;
    rondo_router_options options = rondo_router_defaults();
    if (!PyArg_ParseTuple(args, "O!O", ring_type, &ring, &clock) ||
        !update_options(&options, changes)) {
        return NULL;
    }
    router_object *self = (router_object *)PyType_GenericAlloc(type, 0);
    if (self == NULL) {
        return NULL;
    }
    self->ring = (ring_object *)Py_NewRef(&ring->ob_base);
    self->clock = clock == Py_None ? NULL : Py_NewRef(clock);
    rondo_error err;
    if (rondo_router_new(ring->ring, &options, &self->router, &err) != RONDO_OK) {
        Py_DECREF(self);
        return raise_error(&err);
    }
    return &self->ob_base;
}

static PyObject *router_ring(router_object *self, PyObject *unused) {
    (void)unused;
    return Py_NewRef(&self->ring->ob_base);
}

static PyObject *router_swap(router_object *self, PyObject *args) {
    ring_object *ring;
    rondo_error err;
    if (!PyArg_ParseTuple(args, "O!", ring_type, &ring)) {
        return NULL;
    }
    if (rondo_router_set_ring(self->router, ring->ring, &err) != RONDO_OK) {
        return raise_error(&err);
    }
    ring_object *previous = self->ring;
    self->ring = (ring_object *)Py_NewRef(&ring->ob_base);
    Py_DECREF(previous);
    Py_RETURN_NONE;
}

static PyObject *router_configure(router_object *self, PyObject *changes) {
    rondo_router_options options = rondo_router_get_options(self->router);
    rondo_error err;
    if (!update_options(&options, changes)) {
        return NULL;
    }
    if (PyDict_Size(changes) > 0 &&
        rondo_router_set_options(self->router, &options, &err) != RONDO_OK) {
        return raise_error(&err);
    }
    return options_dict(&options);
}

static bool read_clock(const router_object *self, int64_t *now_ms) {
    if (self->clock == NULL) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        *now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
        return true;
    }
    PyObject *reading = PyObject_CallNoArgs(self->clock);
    double seconds = reading == NULL ? -1 : PyFloat_AsDouble(reading);
    Py_XDECREF(reading);
    if (!PyErr_Occurred() && !(seconds >= 0 && seconds < 1e12)) {
        PyErr_SetString(PyExc_ValueError, "the clock must give seconds from 0 to 1e12");
    }
    *now_ms = PyErr_Occurred() ? 0 : (int64_t)(seconds * 1000 + 0.5);
    return !PyErr_Occurred();
}

static PyObject *router_now(router_object *self, PyObject *unused) {
    (void)unused;
    int64_t now_ms;
    return read_clock(self, &now_ms) ? PyLong_FromLongLong(now_ms) : NULL;
}

/* ---- Assigning ---- */

/* Read (subject, k=3, min_free_ram_mb=None, *, pin=None) and the time. */
static PyObject *read_request(const router_object *self, PyObject *args, PyObject *keywords,
                              rondo_request *request) {
    static char *names[] = {"key", "k", "min_free_ram_mb", "pin", NULL};
    PyObject *subject;
    PyObject *minimum = Py_None;
    Py_ssize_t replicas = RONDO_DEFAULT_REPLICAS;
    *request = (rondo_request){0};
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "O|nO$z", names, &subject, &replicas, &minimum,
                                     &request->pin) ||
        (minimum != Py_None && !to_uint32(minimum, &request->min_free_ram_mb))) {
        return NULL;
    }
    if (replicas < 1) {
        return PyErr_Format(PyExc_ValueError, "k must be at least 1, not %zd", replicas);
    }
    request->replicas = min_size((size_t)replicas, RONDO_MAX_NODES);
    request->own_minimum = minimum != Py_None;
    return read_clock(self, &request->now_ms) ? subject : NULL;
}

static void *copy_of(const void *bytes, size_t size) {
    void *copy = PyMem_Malloc(size);
    return copy == NULL ? PyErr_NoMemory() : size == 0 ? copy : memcpy(copy, bytes, size);
}

static PyObject *router_assign(router_object *self, PyObject *args, PyObject *keywords) {
    rondo_request request;
    rondo_key key;
    PyObject *subject = read_request(self, args, keywords, &request);
    if (subject == NULL || !to_key(subject, &key)) {
        return NULL;
    }
    rondo_assignment found;
    rondo_error err;
    if (rondo_router_assign(self->router, key.bytes, key.len, &request, &found, &err) != RONDO_OK) {
        return raise_error(&err);
    }
    ring_object *ring = (ring_object *)Py_NewRef(&self->ring->ob_base);
    rondo_index *nodes = copy_of(found.nodes, found.count * sizeof *nodes);
    PyObject *list = nodes == NULL ? NULL : address_list(ring, nodes, found.count);
    PyMem_Free(nodes);
    Py_DECREF(ring);
    return list;
}

typedef struct batch {
    router_object *self;
    rondo_request request;
    rondo_index *nodes;
} batch;

static bool answer_batch(void *context, const rondo_key *keys, size_t count, PyObject *answers,
                         Py_ssize_t first) {
    const batch *job = context;
    rondo_error err;
    if (rondo_router_assign_batch(job->self->router, keys, count, &job->request, job->nodes, NULL,
                                  &err) != RONDO_OK) {
        return raise_error(&err);
    }
    ring_object *ring = (ring_object *)Py_NewRef(&job->self->ring->ob_base);
    size_t stride = job->request.replicas;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        PyObject *list = address_list(ring, &job->nodes[i * stride], stride);
        ok = list != NULL && PyList_SetItem(answers, first++, list) == 0;
    }
    Py_DECREF(ring);
    return ok;
}

static PyObject *router_assign_many(router_object *self, PyObject *args, PyObject *keywords) {
    batch job = {.self = self};
    PyObject *keys = read_request(self, args, keywords, &job.request);
    if (keys == NULL) {
        return NULL;
    }
    job.nodes = PyMem_Malloc(KEY_BATCH * job.request.replicas * sizeof *job.nodes);
    PyObject *answers = job.nodes == NULL ? PyErr_NoMemory() : map_keys(keys, answer_batch, &job);
    PyMem_Free(job.nodes);
    return answers;
}

static PyObject *router_explain(router_object *self, PyObject *args, PyObject *keywords) {
    rondo_request request;
    rondo_key key;
    PyObject *subject = read_request(self, args, keywords, &request);
    if (subject == NULL || !to_key(subject, &key)) {
        return NULL;
    }
    rondo_explanation why;
    rondo_error err;
    rondo_status status =
        rondo_router_explain(self->router, key.bytes, key.len, &request, &why, &err);
    if (status != RONDO_OK && status != RONDO_ERR_ALL_DOWN && status != RONDO_ERR_OWNER_DOWN) {
        return raise_error(&err);
    }
    ring_object *ring = (ring_object *)Py_NewRef(&self->ring->ob_base);
    rondo_step *taken = copy_of(why.taken, why.taken_count * sizeof *taken);
    rondo_step *walk = taken == NULL ? NULL : copy_of(why.walk, why.walk_count * sizeof *walk);
    PyObject *steps = walk == NULL ? NULL : PyList_New(0);
    for (size_t i = 0; steps != NULL && i < why.taken_count + why.walk_count; i++) {
        bool is_taken = i < why.taken_count;
        rondo_step step = is_taken ? taken[i] : walk[i - why.taken_count];
        if (is_taken || step.place < 0) {
            append_new(&steps,
                       Py_BuildValue("(ONs)", ring->addresses[step.node], PyBool_FromLong(is_taken),
                                     rondo_reason_name(step.reason)));
        }
    }
    PyMem_Free(taken);
    PyMem_Free(walk);
    Py_DECREF(ring);
    return steps;
}

/* ---- Health and load ---- */

typedef struct report {
    rondo_index node;
    uint32_t value;
    int64_t now_ms;
} report;

/* Read (server[, value]) and the time. */
static bool read_report(router_object *self, PyObject *args, report *out) {
    const char *server;
    rondo_error err;
    out->value = 0;
    return PyArg_ParseTuple(args, "s|O&", &server, to_uint32, &out->value) &&
           read_clock(self, &out->now_ms) &&
           (rondo_router_find(self->router, server, &out->node, &err) == RONDO_OK ||
            raise_error(&err));
}

#define DEFINE_REPORT(name, call)                                                                  \
    static PyObject *name(router_object *self, PyObject *args) {                                   \
        report in;                                                                                 \
        if (!read_report(self, args, &in)) {                                                       \
            return NULL;                                                                           \
        }                                                                                          \
        (call);                                                                                    \
        Py_RETURN_NONE;                                                                            \
    }

DEFINE_REPORT(router_ram, rondo_router_report_ram(self->router, in.node, in.value, in.now_ms))
DEFINE_REPORT(router_failure, rondo_router_record_failure(self->router, in.node, in.now_ms))
DEFINE_REPORT(router_load, rondo_router_report_load(self->router, in.node, in.value))
DEFINE_REPORT(router_down, rondo_router_mark_down(self->router, in.node))
DEFINE_REPORT(router_up, rondo_router_mark_up(self->router, in.node))

static PyObject *router_acquire(router_object *self, PyObject *args) {
    report in;
    return read_report(self, args, &in)
               ? PyLong_FromUnsignedLongLong(rondo_router_acquire(self->router, in.node))
               : NULL;
}

static PyObject *router_release(router_object *self, PyObject *number) {
    rondo_lease lease = PyLong_AsUnsignedLongLong(number);
    if (PyErr_Occurred()) {
        return NULL;
    }
    rondo_router_release(self->router, lease);
    Py_RETURN_NONE;
}

static PyObject *router_health(router_object *self, PyObject *args) {
    report in;
    if (!read_report(self, args, &in)) {
        return NULL;
    }
    rondo_health health = rondo_router_health(self->router, in.node, in.now_ms);
    unsigned long long load = rondo_router_load(self->router, in.node);
    return Py_BuildValue(
        "(NNNNIK)", PyBool_FromLong(health.down_until_ms != 0),
        PyBool_FromLong(health.pressure_until_ms != 0), PyBool_FromLong(health.low_ram),
        health.ram_reported ? PyLong_FromUnsignedLong(health.free_ram_mb) : Py_NewRef(Py_None),
        health.failure_count, load);
}

/* ---- Counters and the cache ---- */

static bool refresh(router_object *self) {
    int64_t now_ms;
    rondo_error err;
    return read_clock(self, &now_ms) &&
           (rondo_router_refresh(self->router, now_ms, &err) == RONDO_OK || raise_error(&err));
}

static PyObject *router_counters(router_object *self, PyObject *unused) {
    (void)unused;
    if (!refresh(self)) {
        return NULL;
    }
    rondo_counters now = rondo_router_counters(self->router);
    typedef unsigned long long K;
    return Py_BuildValue("(KKKKKK)", (K)now.epoch, (K)now.state_changes, (K)now.load,
                         (K)now.cache_hits, (K)now.cache_misses, (K)now.cache_evictions);
}

static PyObject *router_cached_keys(router_object *self, PyObject *unused) {
    (void)unused;
    PyObject *keys = PyList_New(0); /* the one object here that can start a collection */
    if (keys == NULL || !refresh(self)) {
        Py_XDECREF(keys);
        return NULL;
    }
    size_t count = rondo_router_counters(self->router).cache_entries;
    rondo_cache_entry *entries = PyMem_Calloc(count, sizeof *entries);
    if (entries == NULL) {
        Py_DECREF(keys);
        return PyErr_NoMemory();
    }
    count = rondo_router_cache(self->router, entries, count);
    for (size_t i = 0; i < count; i++) {
        rondo_key key = entries[i].key;
        append_new(&keys, PyBytes_FromStringAndSize(key.bytes, (Py_ssize_t)key.len));
    }
    PyMem_Free(entries);
    return keys;
}

static PyMethodDef methods[] = {
    METHOD("assign_servers", router_assign, METH_VARARGS | METH_KEYWORDS,
           "assign_servers($self, key, k=3, min_free_ram_mb=None, *, pin=None)\n--\n\n"
           "The addresses of the key's primary and up to k - 1 backups."),
    METHOD("_assign_many", router_assign_many, METH_VARARGS | METH_KEYWORDS, NULL),
    METHOD("_explain", router_explain, METH_VARARGS | METH_KEYWORDS, NULL),
    METHOD("_ring", router_ring, METH_NOARGS, NULL),
    METHOD("_swap", router_swap, METH_VARARGS, NULL),
    METHOD("_configure", router_configure, METH_O, NULL),
    METHOD("_now_ms", router_now, METH_NOARGS, NULL),
    METHOD("_report_ram", router_ram, METH_VARARGS, NULL),
    METHOD("_record_failure", router_failure, METH_VARARGS, NULL),
    METHOD("_report_load", router_load, METH_VARARGS, NULL),
    METHOD("_mark_down", router_down, METH_VARARGS, NULL),
    METHOD("_mark_up", router_up, METH_VARARGS, NULL),
    METHOD("_acquire", router_acquire, METH_VARARGS, NULL),
    METHOD("_release", router_release, METH_O, NULL),
    METHOD("_health", router_health, METH_VARARGS, NULL),
    METHOD("_counters", router_counters, METH_NOARGS, NULL),
    METHOD("_cached_keys", router_cached_keys, METH_NOARGS, NULL),
    {0},
};

PyType_Spec router_spec = {
    .name = "rondo._native.Router",
    .basicsize = sizeof(router_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    .slots = (PyType_Slot[]){{Py_tp_new, router_new},
                             {Py_tp_dealloc, router_dealloc},
                             {Py_tp_traverse, router_traverse},
                             {Py_tp_clear, router_clear},
                             {Py_tp_methods, methods},
                             {0}},
};
