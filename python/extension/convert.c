/* Values and errors, between Python and C. */
#include "module.h"

#include "base/support.h"

PyObject *no_server_error;

static PyObject *exception_for(rondo_status status) {
    switch (status) {
    case RONDO_ERR_EMPTY:
    case RONDO_ERR_ALL_DOWN:
    case RONDO_ERR_OWNER_DOWN:
        return no_server_error;
    case RONDO_ERR_NOT_FOUND:
        return PyExc_KeyError;
    case RONDO_ERR_IO:
        return PyExc_OSError;
    case RONDO_ERR_NO_MEMORY:
        return PyExc_MemoryError;
    default:
        return PyExc_ValueError;
    }
}

PyObject *raise_error(const rondo_error *err) {
    PyErr_SetString(exception_for(err->status), err->message);
    return NULL;
}

int to_uint32(PyObject *number, void *out) {
    long long value = PyLong_AsLongLong(number);
    if (value >= 0 && value <= UINT32_MAX) {
        *(uint32_t *)out = (uint32_t)value;
        return 1;
    }
    if (!PyErr_Occurred()) {
        PyErr_Format(PyExc_ValueError, "%R is not from 0 to %lu", number,
                     (unsigned long)UINT32_MAX);
    }
    return 0;
}

bool to_key(PyObject *object, rondo_key *key) {
    Py_ssize_t len = 0;
    char *bytes = NULL;
    if (PyUnicode_CheckExact(object) || (!PyBytes_CheckExact(object) && PyUnicode_Check(object))) {
        bytes = (char *)PyUnicode_AsUTF8AndSize(object, &len);
    } else if (PyBytes_CheckExact(object) || PyBytes_Check(object)) {
        PyBytes_AsStringAndSize(object, &bytes, &len);
    } else {
        PyErr_Format(PyExc_TypeError, "a key must be str or bytes, not %R", Py_TYPE(object));
    }
    if (UNLIKELY(len > RONDO_MAX_KEY_BYTES)) {
        PyErr_Format(PyExc_ValueError, "a key of %zd bytes is longer than the limit of %d MiB", len,
                     RONDO_MAX_KEY_BYTES >> 20);
        return false;
    }
    *key = (rondo_key){bytes, (size_t)len};
    return bytes != NULL;
}

PyObject *address_list(const ring_object *ring, const rondo_index *nodes, size_t most) {
    size_t count = 0;
    while (count < most && nodes[count] != RONDO_NO_NODE) {
        count++;
    }
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list != NULL && i < count; i++) {
        PyList_SetItem(list, (Py_ssize_t)i, Py_NewRef(ring->addresses[nodes[i]]));
    }
    return list;
}

void append_new(PyObject **list, PyObject *item) {
    if (*list != NULL && (item == NULL || PyList_Append(*list, item) < 0)) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(item);
}

/* Each batch is a slice of its own, which keeps its keys alive whatever happens to the list. */
static bool map_batch(PyObject *list, Py_ssize_t first, Py_ssize_t count, batch_handler *handle,
                      void *context, PyObject *answers) {
    PyObject *slice = PyList_GetSlice(list, first, first + count);
    rondo_key keys[KEY_BATCH];
    bool ok = slice != NULL;
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        PyObject *key = PyList_GetItem(slice, i);
        ok = key != NULL && to_key(key, &keys[i]);
    }
    ok = ok && handle(context, keys, (size_t)count, answers, first);
    Py_XDECREF(slice);
    return ok;
}

PyObject *map_keys(PyObject *keys, batch_handler *handle, void *context) {
    if (PyUnicode_Check(keys) || PyBytes_Check(keys)) {
        return PyErr_Format(PyExc_TypeError, "expected an iterable of keys, not one key");
    }
    PyObject *list = PyList_CheckExact(keys) ? Py_NewRef(keys) : PySequence_List(keys);
    Py_ssize_t count = list == NULL ? 0 : PyList_Size(list);
    PyObject *answers = list == NULL ? NULL : PyList_New(count);
    for (Py_ssize_t first = 0; answers != NULL && first < count; first += KEY_BATCH) {
        Py_ssize_t step = count - first < KEY_BATCH ? count - first : KEY_BATCH;
        if (!map_batch(list, first, step, handle, context, answers)) {
            Py_CLEAR(answers);
        }
    }
    Py_XDECREF(list);
    return answers;
}

static char *option_names[] = {"min_free_ram_mb",
                               "hysteresis_mb",
                               "pressure_failures",
                               "pressure_window_ms",
                               "load_factor",
                               "load_floor",
                               "slow_start_ms",
                               "cache_entries",
                               "strict",
                               NULL};

PyObject *options_dict(const rondo_router_options *options) {
    char **name = option_names;
    return Py_BuildValue("{sIsIsIsIsdsIsIsIsO}", name[0], options->min_free_ram_mb, name[1],
                         options->hysteresis_mb, name[2], options->pressure_failures, name[3],
                         options->pressure_window_ms, name[4], options->load_factor, name[5],
                         options->load_floor, name[6], options->slow_start_ms, name[7],
                         options->cache_entries, name[8], options->strict ? Py_True : Py_False);
}

bool update_options(rondo_router_options *options, PyObject *changes) {
    PyObject *none = PyTuple_New(0);
    int strict = options->strict;
    bool ok = none != NULL &&
              PyArg_ParseTupleAndKeywords(
                  none, changes, "|$O&O&O&O&dO&O&O&p:Router", option_names, to_uint32,
                  &options->min_free_ram_mb, to_uint32, &options->hysteresis_mb, to_uint32,
                  &options->pressure_failures, to_uint32, &options->pressure_window_ms,
                  &options->load_factor, to_uint32, &options->load_floor, to_uint32,
                  &options->slow_start_ms, to_uint32, &options->cache_entries, &strict);
    options->strict = strict;
    Py_XDECREF(none);
    return ok;
}
