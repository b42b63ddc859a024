// Stands in for libvulkan.so.1, and passes every call on to REAL_LOADER.
//
// An X server cannot be made to report a swapchain as out of date, so this library injects such results. A test asks for
// one by creating a file in the current folder, such as `acquire-out-of-date`, which is deleted when the result is given.
// The file `calls` gets a letter for each swapchain created (S), frame presented (P) and wait for an idle GPU (W).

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

static int take_request(const char *file) { return unlink(file) == 0; }

static void log_call(char letter) {
    FILE *calls = fopen("calls", "a");
    fputc(letter, calls);
    fclose(calls);
}

static int our_acquire(void *device, uint64_t chain, uint64_t timeout, uint64_t semaphore, uint64_t fence, uint32_t *index) {
    if (take_request("acquire-out-of-date")) return OUT_OF_DATE;
    int result = acquire(device, chain, timeout, semaphore, fence, index);
    return take_request("acquire-suboptimal") ? SUBOPTIMAL : result;
}

static int our_present(void *queue, void *info) {
    int result = present(queue, info);
    log_call('P');
    if (take_request("present-out-of-date")) return OUT_OF_DATE;
    return take_request("present-suboptimal") ? SUBOPTIMAL : result;
}

static int our_capabilities(void *device, uint64_t surface, uint32_t *words) {
    int result = capabilities(device, surface, words);
    // On Windows, a minimised window has a current, a minimum and a maximum extent of zero. They are words 2 to 7.
    if (take_request("size-zero")) memset(words + 2, 0, 6 * sizeof *words);
    return result;
}

static int our_create(void *device, void *info, void *allocator, void *made) {
    log_call('S');
    return create(device, info, allocator, made);
}

static int our_device_idle(void *device) {
    log_call('W');
    return device_idle(device);
}

static int our_queue_idle(void *queue) {
    log_call('W');
    return queue_idle(queue);
}

static void *our_find_in_device(void *device, const char *name);

// If `name` is a function that this file replaces, stores the real one and returns the replacement.
static void *wrap(const char *name, void *real) {
#define WRAP(NAME, function) if (real && !strcmp(name, NAME)) { function = real; return (void *)our_##function; }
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
