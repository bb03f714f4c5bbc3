/* Shares and diffs. Other threads run while they are worked out. */
#include "module.h"

#include <rondo/analysis.h>

PyObject *ring_shares(ring_object *self, PyObject *unused) {
    (void)unused;
    rondo_balance *balance;
    rondo_error err;
    PyThreadState *paused = PyEval_SaveThread();
    rondo_status status = rondo_balance_new(self->ring, NULL, &balance, &err);
    PyEval_RestoreThread(paused);
    if (status != RONDO_OK) {
        return raise_error(&err);
    }
    PyObject *shares = PyList_New(0);
    const rondo_share *share;
    for (size_t i = 0; (share = rondo_balance_share(balance, i)) != NULL; i++) {
        append_new(&shares, PyFloat_FromDouble(share->exact));
    }
    rondo_balance_free(balance);
    return shares;
}

PyObject *ring_diff(ring_object *self, PyObject *args) {
    ring_object *after;
    uint32_t replicas;
    if (!PyArg_ParseTuple(args, "O!O&:diff", ring_type, &after, to_uint32, &replicas)) {
        return NULL;
    }
    rondo_diff *diff;
    rondo_error err;
    PyThreadState *paused = PyEval_SaveThread();
    rondo_status status = rondo_diff_rings(
        self->ring, after->ring, &(rondo_diff_options){.replicas = replicas}, NULL, &diff, &err);
    PyEval_RestoreThread(paused);
    if (status != RONDO_OK) {
        return raise_error(&err);
    }
    PyObject *moves = PyList_New(0);
    const rondo_move *move;
    for (size_t i = 0; (move = rondo_diff_move_at(diff, i)) != NULL; i++) {
        append_new(&moves, Py_BuildValue("((zz)d)", move->from ? move->from->address : NULL,
                                         move->to ? move->to->address : NULL, move->share));
    }
    const rondo_diff_summary *sum = rondo_diff_summarize(diff);
    PyObject *result = Py_BuildValue("(NdddNdd)", moves, sum->moved, sum->least, sum->needless,
                                     PyBool_FromLong(sum->method == RONDO_DIFF_EXACT),
                                     sum->lists_changed, sum->cold);
    rondo_diff_free(diff);
    return result;
}
