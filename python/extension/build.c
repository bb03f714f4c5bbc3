/* Making rings, from Python's values or from the store. Other threads run while one is built. */
#include "module.h"

#include <rondo/claim.h>
#include <rondo/store.h>

static void release_capsule(PyObject *capsule) {
    rondo_ring_release(PyCapsule_GetPointer(capsule, RING_CAPSULE));
}

static bool succeeded(rondo_status status, const rondo_error *err) {
    if (status != RONDO_OK) {
        raise_error(err);
    }
    return status == RONDO_OK;
}

static PyObject *built(const rondo_draft *draft) {
    rondo_ring *ring;
    rondo_error err;
    PyThreadState *paused = PyEval_SaveThread();
    rondo_status status = rondo_ring_build(draft, &ring, &err);
    PyEval_RestoreThread(paused);
    PyObject *capsule =
        succeeded(status, &err) ? PyCapsule_New(ring, RING_CAPSULE, release_capsule) : NULL;
    if (capsule == NULL) {
        rondo_ring_release(ring);
    }
    return capsule;
}

static bool set_options(rondo_draft *draft, PyObject *pairs) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(pairs); i++) {
        const char *name;
        const char *value;
        rondo_error err;
        if (!PyArg_Parse(PyTuple_GetItem(pairs, i), "(ss)", &name, &value) ||
            !succeeded(rondo_draft_set_option(draft, name, value, &err), &err)) {
            return false;
        }
    }
    return true;
}

static bool add_nodes(rondo_draft *draft, PyObject *nodes) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(nodes); i++) {
        rondo_node node;
        const char *state;
        Py_ssize_t data_len;
        long long joined_ms;
        rondo_error err;
        if (!PyArg_ParseTuple(PyTuple_GetItem(nodes, i), "sdzzsz#L:Node", &node.address,
                              &node.weight, &node.name, &node.zone, &state, &node.data, &data_len,
                              &joined_ms)) {
            return false;
        }
        node.data_len = (size_t)data_len;
        node.joined_ms = joined_ms;
        if (!succeeded(rondo_state_parse(state, &node.state, &err), &err) ||
            !succeeded(rondo_draft_add(draft, &node, &err), &err)) {
            return false;
        }
    }
    return true;
}

static bool set_owners(rondo_draft *draft, PyObject *names) {
    Py_ssize_t count = PyTuple_Size(names);
    const char **texts = PyMem_Calloc((size_t)count, sizeof *texts);
    bool ok = texts != NULL || PyErr_NoMemory() != NULL;
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        ok = PyArg_Parse(PyTuple_GetItem(names, i), "s", &texts[i]);
    }
    rondo_chash *owners = NULL;
    rondo_error err;
    ok = ok && succeeded(rondo_chash_from_owners(texts, (size_t)count, &owners, &err), &err) &&
         succeeded(rondo_draft_set_owners(draft, owners, &err), &err);
    rondo_chash_release(owners);
    PyMem_Free(texts);
    return ok;
}

/* (transfers, least transfers, zone transfers, warnings), or None where nothing was claimed. */
static PyObject *claimed(rondo_draft *draft, size_t max_transfers) {
    rondo_plan *plan;
    rondo_error err;
    PyThreadState *paused = PyEval_SaveThread();
    rondo_status status = rondo_draft_claim(draft, max_transfers, &plan, &err);
    PyEval_RestoreThread(paused);
    if (status != RONDO_OK || plan == NULL) {
        return succeeded(status, &err) ? Py_NewRef(Py_None) : NULL;
    }
    PyObject *transfers = PyList_New(0);
    for (size_t i = 0; i < plan->transfer_count; i++) {
        uint32_t position = plan->transfers[i];
        append_new(&transfers,
                   Py_BuildValue("(Iss)", position, rondo_chash_owner(plan->before, position),
                                 rondo_chash_owner(plan->owners, position)));
    }
    PyObject *warnings = PyList_New(0);
    for (size_t i = 0; i < plan->warning_count; i++) {
        append_new(&warnings, PyUnicode_FromString(plan->warnings[i]));
    }
    PyObject *summary = Py_BuildValue("(NnnN)", transfers, (Py_ssize_t)plan->least_transfers,
                                      (Py_ssize_t)plan->zone_transfers, warnings);
    rondo_plan_free(plan);
    return summary;
}

static PyObject *build(PyObject *module, PyObject *args) {
    (void)module;
    const char *scheme;
    PyObject *options;
    PyObject *nodes;
    PyObject *owners;
    int claim;
    Py_ssize_t max_transfers; /* -1 for any number */
    rondo_draft *draft;
    rondo_error err;
    if (!PyArg_ParseTuple(args, "sO!O!O!pn:Ring", &scheme, &PyTuple_Type, &options, &PyTuple_Type,
                          &nodes, &PyTuple_Type, &owners, &claim, &max_transfers) ||
        !succeeded(rondo_draft_new(scheme, &draft, &err), &err)) {
        return NULL;
    }
    PyObject *plan = NULL;
    if (set_options(draft, options) && add_nodes(draft, nodes) &&
        (PyTuple_Size(owners) == 0 || set_owners(draft, owners))) {
        plan = claim ? claimed(draft, (size_t)max_transfers) : Py_NewRef(Py_None);
    }
    PyObject *result = plan == NULL ? NULL : Py_BuildValue("(NN)", built(draft), plan);
    rondo_draft_free(draft);
    return result;
}

static PyObject *load(PyObject *module, PyObject *args) {
    (void)module;
    const char *directory;
    const char *name;
    const char *stash;
    if (!PyArg_ParseTuple(args, "zsz:load", &directory, &name, &stash)) {
        return NULL;
    }
    rondo_store *store = NULL;
    rondo_document *document = NULL;
    rondo_error err;
    PyObject *result = NULL;
    if (succeeded(rondo_store_open(directory, &store, &err), &err) &&
        succeeded(rondo_store_read(store, name, stash, &document, &err), &err)) {
        PyObject *options = options_dict(&document->settings.router);
        result = options == NULL ? NULL : Py_BuildValue("(NN)", built(document->draft), options);
    }
    rondo_document_free(document);
    rondo_store_close(store);
    return result;
}

PyMethodDef build_functions[] = {
    METHOD("build", build, METH_VARARGS, NULL),
    METHOD("load", load, METH_VARARGS, NULL),
    {0},
};
