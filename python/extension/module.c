#include "module.h"

PyTypeObject *ring_type;

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "rondo._native",
    .m_size = -1,
    .m_methods = build_functions,
};

/* Takes over `object`, which may be NULL. */
static bool add(PyObject *module, const char *name, PyObject *object) {
    bool added = object != NULL && PyModule_AddObjectRef(module, name, object) == 0;
    Py_XDECREF(object);
    return added;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    no_server_error = PyErr_NewExceptionWithDoc(
        "rondo.NoServerError", "No server can take the key.", PyExc_LookupError, NULL);
    ring_type = no_server_error ? (PyTypeObject *)PyType_FromSpec(&ring_spec) : NULL;
    PyObject *module = ring_type ? PyModule_Create(&definition) : NULL;
    PyObject *schemes = PyList_New(0);
    for (size_t i = 0; rondo_scheme_name(i) != NULL; i++) {
        append_new(&schemes, PyUnicode_FromString(rondo_scheme_name(i)));
    }
    if (module == NULL || !add(module, "SCHEMES", Py_XNewRef(schemes)) ||
        !add(module, "VERSION", PyUnicode_FromString(rondo_version())) ||
        !add(module, "NoServerError", Py_NewRef(no_server_error)) ||
        !add(module, "Ring", Py_NewRef((PyObject *)ring_type)) ||
        !add(module, "Router", PyType_FromSpec(&router_spec))) {
        Py_CLEAR(module);
    }
    Py_XDECREF(schemes);
    return module;
}
