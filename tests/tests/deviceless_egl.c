// Imitates the libEGL.so.1 of an old Android, which lists no devices and has no surfaceless contexts.
// The real library, whose path is REAL_EGL, does the work.
#include <dlfcn.h>
#include <string.h>

static void *real(const char *name) {
    void *(*find)(const char *) = dlsym(dlopen(REAL_EGL, RTLD_NOW), "eglGetProcAddress");
    return find(name);
}

const char *eglQueryString(void *display, int name) {
    const int egl_extensions = 0x3055;
    if (name == egl_extensions) {
        return display ? "EGL_KHR_create_context" : "";
    }
    const char *(*query)(void *, int) = real("eglQueryString");
    return query(display, name);
}

void *eglGetProcAddress(const char *name) {
    return strstr(name, "Device") || strstr(name, "Platform") ? 0 : real(name);
}
