/* rondo._native: the calls that must be fast or must hold C objects. python/rondo/ does the rest.
 */
#ifndef RONDO_PYTHON_MODULE_H
#define RONDO_PYTHON_MODULE_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include <rondo/router.h>

#define METHOD(name, function, flags, doc)                                                         \
    { name, (PyCFunction)(void (*)(void))(function), flags, doc }

typedef struct ring_object {
    PyObject ob_base;
    rondo_ring *ring;
    rondo_router *router; /* only if some node is not up, to pass over it */
    PyObject **addresses; /* a str for each node, made once */
} ring_object;

extern PyTypeObject *ring_type;
extern PyType_Spec ring_spec;
extern PyType_Spec router_spec;

/* build.c: rings travel in capsules until a Ring takes them. */
extern PyMethodDef build_functions[];
#define RING_CAPSULE "rondo_ring"

/* analysis.c */
PyObject *ring_shares(ring_object *self, PyObject *unused);
PyObject *ring_diff(ring_object *self, PyObject *args);

/* convert.c. Each sets an exception when it fails. */

/* Raise the exception that suits `err`. Returns NULL. */
PyObject *raise_error(const rondo_error *err);
extern PyObject *no_server_error;

/* A converter for "O&": an int from 0 to 2^32 - 1 into a uint32_t. */
int to_uint32(PyObject *number, void *out);

/* The bytes of a str (as UTF-8) or of a bytes, borrowed from it. */
bool to_key(PyObject *object, rondo_key *key);

/* A list of the addresses of up to `most` nodes, ending early at RONDO_NO_NODE. */
PyObject *address_list(const ring_object *ring, const rondo_index *nodes, size_t most);

/* Append `item` and drop it. On failure drop `*list` too and make it NULL. Either may be NULL. */
void append_new(PyObject **list, PyObject *item);

/* Gives `count` keys their answers, from `first` on in `answers`. */
typedef bool batch_handler(void *context, const rondo_key *keys, size_t count, PyObject *answers,
                           Py_ssize_t first);

enum {
    KEY_BATCH = 256
};

/* A list with an answer for each key of an iterable, asked for up to KEY_BATCH at a time. */
PyObject *map_keys(PyObject *keys, batch_handler *handle, void *context);

/* Router options as a dict, and back. */
PyObject *options_dict(const rondo_router_options *options);
bool update_options(rondo_router_options *options, PyObject *changes);

#endif
