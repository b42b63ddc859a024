// A libEGL.so.1 that lists no devices and has no surfaceless contexts, as on an old Android. The real one does the work.
#include <dlfcn.h>
#include <string.h>

static void *real(const char *name) {
    void *(*find)(const char *) = dlsym(dlopen(REAL_EGL, RTLD_NOW), "eglGetProcAddress");
    return find(name);
}

const char *eglQueryString(void *display, int name) {
    const int extensions = 0x3055;
    const char *(*query)(void *, int) = real("eglQueryString");
    return name != extensions ? query(display, name) : display ? "EGL_KHR_create_context" : "";
}

void *eglGetProcAddress(const char *name) {
    return strstr(name, "Device") || strstr(name, "Platform") ? 0 : real(name);
}
