// Stands in for libvulkan.so.1, and passes everything on to REAL_LOADER. An X server cannot be made to call a swapchain
// out of date, so this does: a file in the current folder asks for one such answer, and is deleted when it is given.
// The file `calls` gets a letter for each swapchain made (S), frame shown (P) and wait for idleness (W).

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SUBOPTIMAL = 1000001003, OUT_OF_DATE = -1000001004 };

typedef void *Find(void *, const char *);
static Find *find_in_device;
static int (*acquire)(void *, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t *);
static int (*present)(void *, void *), (*create)(void *, void *, void *, void *);
static int (*device_idle)(void *), (*queue_idle)(void *), (*capabilities)(void *, uint64_t, uint32_t *);

static int asked(const char *file) { return unlink(file) == 0; }

static void note(char letter) {
    FILE *calls = fopen("calls", "a");
    fputc(letter, calls);
    fclose(calls);
}

static int our_acquire(void *device, uint64_t chain, uint64_t timeout, uint64_t semaphore, uint64_t fence, uint32_t *index) {
    if (asked("acquire-out-of-date")) return OUT_OF_DATE;
    int result = acquire(device, chain, timeout, semaphore, fence, index);
    return asked("acquire-suboptimal") ? SUBOPTIMAL : result;
}

static int our_present(void *queue, void *info) {
    int result = present(queue, info);
    note('P');
    return asked("present-out-of-date") ? OUT_OF_DATE : asked("present-suboptimal") ? SUBOPTIMAL : result;
}

static int our_capabilities(void *device, uint64_t surface, uint32_t *words) {
    int result = capabilities(device, surface, words);
    // A minimised window has a current, a least and a greatest extent of zero on Windows.
    if (asked("size-zero")) memset(words + 2, 0, 6 * sizeof *words);
    return result;
}

static int our_create(void *device, void *info, void *allocator, void *made) {
    return note('S'), create(device, info, allocator, made);
}

static int our_device_idle(void *device) { return note('W'), device_idle(device); }
static int our_queue_idle(void *queue) { return note('W'), queue_idle(queue); }
static void *our_find_in_device(void *device, const char *name);

static void *wrap(const char *name, void *real) {
#define WRAP(NAME, function) if (real && !strcmp(name, NAME)) return function = real, (void *)our_##function
    WRAP("vkGetDeviceProcAddr", find_in_device);
    WRAP("vkAcquireNextImageKHR", acquire);
    WRAP("vkQueuePresentKHR", present);
    WRAP("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", capabilities);
    WRAP("vkCreateSwapchainKHR", create);
    WRAP("vkDeviceWaitIdle", device_idle);
    WRAP("vkQueueWaitIdle", queue_idle);
    return real;
}

static void *our_find_in_device(void *device, const char *name) { return wrap(name, find_in_device(device, name)); }

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    Find *find = dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr");
    return wrap(name, find(instance, name));
}
