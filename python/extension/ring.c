/* The base of rondo.Ring. */
#include "module.h"

#include "base/support.h"

#include <rondo/partitions.h>

static void ring_dealloc(ring_object *self) {
    for (size_t i = 0; self->addresses != NULL && i < rondo_ring_count(self->ring); i++) {
        Py_XDECREF(self->addresses[i]);
    }
    PyMem_Free(self->addresses);
    rondo_router_free(self->router);
    rondo_ring_release(self->ring);
    PyTypeObject *type = Py_TYPE(&self->ob_base);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

static bool ring_prepare(ring_object *self) {
    size_t count = rondo_ring_count(self->ring);
    self->addresses = PyMem_Calloc(count, sizeof(PyObject *));
    if (self->addresses == NULL) {
        return PyErr_NoMemory();
    }
    bool all_up = true;
    for (size_t i = 0; i < count; i++) {
        const rondo_node *node = rondo_ring_node(self->ring, i);
        all_up &= node->state == RONDO_UP;
        if ((self->addresses[i] = PyUnicode_FromString(node->address)) == NULL) {
            return false;
        }
    }
    rondo_error err;
    return all_up || rondo_router_new(self->ring, NULL, &self->router, &err) == RONDO_OK ||
           raise_error(&err);
}

static PyObject *ring_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *capsule;
    const rondo_ring *ring =
        PyArg_ParseTuple(args, "O", &capsule) ? PyCapsule_GetPointer(capsule, RING_CAPSULE) : NULL;
    ring_object *self = ring == NULL ? NULL : (ring_object *)PyType_GenericAlloc(type, 0);
    if (self != NULL) {
        self->ring = rondo_ring_retain(ring);
        if (!ring_prepare(self)) {
            Py_CLEAR(self);
        }
    }
    return (PyObject *)self;
}

static bool find_owners(ring_object *self, const rondo_key *keys, size_t count,
                        rondo_index *owners) {
    rondo_error err;
    rondo_status status = RONDO_OK;
    if (self->router != NULL) {
        status = rondo_router_assign_batch(self->router, keys, count,
                                           &(rondo_request){.replicas = 1}, owners, NULL, &err);
    } else if (rondo_ring_order_batch(self->ring, keys, count, 1, owners) == 0) {
        status = rondo_ring_check(self->ring, 0, &err);
    }
    return status == RONDO_OK || raise_error(&err);
}

ALWAYS_INLINE rondo_index owner_of(ring_object *self, PyObject *object) {
    rondo_key key;
    if (!to_key(object, &key)) {
        return RONDO_NO_NODE;
    }
    rondo_index owner =
        self->router == NULL ? rondo_ring_owner(self->ring, key.bytes, key.len) : RONDO_NO_NODE;
    return LIKELY(owner != RONDO_NO_NODE) || find_owners(self, &key, 1, &owner) ? owner
                                                                                : RONDO_NO_NODE;
}

static PyObject *ring_lookup(ring_object *self, PyObject *key) {
    rondo_index owner = owner_of(self, key);
    return owner == RONDO_NO_NODE ? NULL : Py_NewRef(self->addresses[owner]);
}

static PyObject *ring_owner_index(ring_object *self, PyObject *key) {
    rondo_index owner = owner_of(self, key);
    return owner == RONDO_NO_NODE ? NULL : PyLong_FromLong(owner);
}

static bool answer_owners(void *context, const rondo_key *keys, size_t count, PyObject *answers,
                          Py_ssize_t first) {
    ring_object *self = context;
    rondo_index owners[KEY_BATCH];
    if (!find_owners(self, keys, count, owners)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        PyList_SetItem(answers, first++, Py_NewRef(self->addresses[owners[i]]));
    }
    return true;
}

static PyObject *ring_lookup_many(ring_object *self, PyObject *keys) {
    return map_keys(keys, answer_owners, self);
}

/* Read (key, count) into a hash and a count. */
static bool hash_and_count(const ring_object *self, PyObject *args, uint64_t *hash, size_t *count) {
    PyObject *object;
    rondo_key key;
    uint32_t number;
    rondo_error err;
    if (!PyArg_ParseTuple(args, "OO&", &object, to_uint32, &number) || !to_key(object, &key)) {
        return false;
    }
    *hash = rondo_ring_hash(self->ring, key.bytes, key.len);
    *count = number;
    return rondo_ring_check(self->ring, key.len, &err) == RONDO_OK || raise_error(&err);
}

static PyObject *ring_order(ring_object *self, PyObject *args) {
    uint64_t hash;
    size_t depth;
    if (!hash_and_count(self, args, &hash, &depth)) {
        return NULL;
    }
    rondo_index *order = PyMem_Calloc(min_size(depth, RONDO_MAX_NODES), sizeof *order);
    if (order == NULL) {
        return PyErr_NoMemory();
    }
    size_t length = rondo_ring_order_hashed(self->ring, hash, depth, order);
    PyObject *list = address_list(self, order, length);
    PyMem_Free(order);
    return list;
}

static PyObject *preferences(const ring_object *self, uint64_t hash, size_t n, PyObject *up) {
    rondo_preference *found = PyMem_Calloc(n, sizeof *found);
    if (found == NULL) {
        return PyErr_NoMemory();
    }
    const bool *flags = (const bool *)PyBytes_AsString(up);
    size_t length = rondo_ring_preference_list(self->ring, hash, n, flags, found);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; i < length; i++) {
        append_new(&list, Py_BuildValue("(ION)", found[i].position, self->addresses[found[i].node],
                                        PyBool_FromLong(found[i].fallback)));
    }
    PyMem_Free(found);
    return list;
}

static PyObject *ring_preferences(ring_object *self, PyObject *args) {
    PyObject *question;
    PyObject *up; /* a byte, 0 or 1, for each node */
    uint64_t hash;
    size_t n;
    if (!PyArg_ParseTuple(args, "O!S", &PyTuple_Type, &question, &up) ||
        !hash_and_count(self, question, &hash, &n)) {
        return NULL;
    }
    const rondo_chash *owners = rondo_draft_owners(rondo_ring_draft(self->ring));
    if (owners == NULL || (size_t)PyBytes_Size(up) != rondo_ring_count(self->ring)) {
        return PyErr_Format(PyExc_ValueError, "only a ring of scheme riak has preference lists");
    }
    return preferences(self, hash, rondo_chash_max_n(owners, n), up);
}

static PyObject *ring_find(ring_object *self, PyObject *name) {
    const char *identity;
    if (!PyArg_Parse(name, "s", &identity)) {
        return NULL;
    }
    rondo_index index = rondo_draft_find(rondo_ring_draft(self->ring), identity);
    return index == RONDO_NO_NODE ? PyErr_Format(PyExc_KeyError, "the ring has no node %R", name)
                                  : PyLong_FromLong(index);
}

/* (scheme, options, nodes, owners, fingerprint, warnings) */
static PyObject *ring_describe(ring_object *self, PyObject *unused) {
    (void)unused;
    const rondo_draft *draft = rondo_ring_draft(self->ring);
    PyObject *options = PyList_New(0);
    for (size_t i = 0; rondo_option(i) != NULL; i++) {
        const char *value = rondo_draft_option(draft, rondo_option(i)->name);
        if (value != NULL) {
            append_new(&options, Py_BuildValue("(ss)", rondo_option(i)->name, value));
        }
    }
    PyObject *nodes = PyList_New(0);
    const rondo_node *node;
    for (size_t i = 0; (node = rondo_draft_node(draft, i)) != NULL; i++) {
        append_new(&nodes, Py_BuildValue("(Odzzsy#L)", self->addresses[i], node->weight, node->name,
                                         node->zone, rondo_state_name(node->state), node->data,
                                         (Py_ssize_t)node->data_len, (long long)node->joined_ms));
    }
    PyObject *owners = PyList_New(0);
    const rondo_chash *chash = rondo_draft_owners(draft);
    for (size_t i = 0; chash != NULL && i < rondo_chash_size(chash); i++) {
        append_new(&owners, PyUnicode_InternFromString(rondo_chash_owner(chash, i)));
    }
    PyObject *warnings = PyList_New(0);
    for (size_t i = 0; rondo_ring_warning(self->ring, i) != NULL; i++) {
        append_new(&warnings, PyUnicode_FromString(rondo_ring_warning(self->ring, i)));
    }
    return Py_BuildValue("(sNNNKN)", rondo_draft_scheme(draft), options, nodes, owners,
                         (unsigned long long)rondo_ring_fingerprint(self->ring), warnings);
}

static PyMethodDef methods[] = {
    METHOD("lookup", ring_lookup, METH_O,
           "lookup($self, key, /)\n--\n\nThe address of the key's server."),
    METHOD("lookup_many", ring_lookup_many, METH_O,
           "lookup_many($self, keys, /)\n--\n\nThe address for each key, hashed in batches."),
    METHOD("_owner_index", ring_owner_index, METH_O, NULL),
    METHOD("_order", ring_order, METH_VARARGS, NULL),
    METHOD("_preferences", ring_preferences, METH_VARARGS, NULL),
    METHOD("_find", ring_find, METH_O, NULL),
    METHOD("_describe", ring_describe, METH_NOARGS, NULL),
    METHOD("_shares", ring_shares, METH_NOARGS, NULL),
    METHOD("_diff", ring_diff, METH_VARARGS, NULL),
    {0},
};

PyType_Spec ring_spec = {
    .name = "rondo._native.Ring",
    .basicsize = sizeof(ring_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .slots =
        (PyType_Slot[]){
            {Py_tp_new, ring_new}, {Py_tp_dealloc, ring_dealloc}, {Py_tp_methods, methods}, {0}},
};
