// The calls of the CUDA driver that the backend makes, for a card of 2 GB in the host's memory.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {

constexpr int kSuccess = 0, kOutOfMemory = 2, kLaunchFailed = 719, kMultiprocessorCount = 16;
constexpr std::size_t kCapacity = std::size_t{1} << 31, kGuard = 256;

using Launch = bool (*)(const char*, unsigned, unsigned, unsigned, const void*, std::size_t);

struct Function {
    Launch launch;
    std::string name;
};

std::map<unsigned char*, std::size_t> sizes;
int stickyError = kSuccess;

template <typename T>
int answer(T* place, T value) {
    *place = value;
    return kSuccess;
}

int copy(void* target, const void* source, std::size_t bytes) {
    std::memcpy(target, source, bytes);
    return kSuccess;
}

}  // namespace

extern "C" {

int cuInit() { return kSuccess; }
int cuDevicePrimaryCtxRetain() { return kSuccess; }
int cuDeviceGetDefaultMemPool() { return kSuccess; }
int cuMemPoolSetAttribute() { return kSuccess; }
int cuMemPoolTrimTo() { return kSuccess; }
int cuFuncSetAttribute() { return kSuccess; }
int cuStreamSynchronize() { return kSuccess; }
int cuCtxSetCurrent() { return stickyError; }
int cuDeviceGet(int* device) { return answer(device, 0); }
int cuDeviceGetName(char* name) { return copy(name, "the host", sizeof("the host")); }
int cuDeviceGetAttribute(int* value, int which) { return answer(value, which == kMultiprocessorCount ? 1 : 227 << 10); }
int cuMemHostAlloc(void** memory, std::size_t bytes) { return answer(memory, std::malloc(bytes)); }
int cuMemcpyHtoDAsync_v2(void* target, const void* source, std::size_t bytes) { return copy(target, source, bytes); }
int cuMemcpyDtoHAsync_v2(void* target, const void* source, std::size_t bytes) { return copy(target, source, bytes); }

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
    *free = *total = kCapacity;
    for (const auto& [memory, bytes] : sizes) *free -= std::min(*free, bytes);
    return kSuccess;
}

int cuGetErrorString(int error, const char** text) {
    return answer<const char*>(text,
                               error == kOutOfMemory ? "out of memory" : "a bad launch, or a write out of bounds");
}

int cuMemsetD8Async(void* target, unsigned char value, std::size_t bytes) {
    std::memset(target, value, bytes);
    return kSuccess;
}

// New memory and the guards around it are NaN.
int cuMemAllocAsync(unsigned char** memory, std::size_t bytes) {
    if (bytes > kCapacity) return kOutOfMemory;
    const std::size_t whole = (bytes / kGuard + 3) * kGuard;
    *memory = static_cast<unsigned char*>(std::memset(std::aligned_alloc(kGuard, whole), 0xFF, whole)) + kGuard;
    sizes[*memory] = bytes;
    return kSuccess;
}

int cuMemFreeAsync(unsigned char* memory) {
    for (const unsigned char* guard : {memory - kGuard, memory + sizes.extract(memory).mapped()}) {
        if (std::count(guard, guard + kGuard, 0xFF) != kGuard) stickyError = kLaunchFailed;
    }
    std::free(memory - kGuard);
    return kSuccess;
}

// The backend's check of itself loads float32 first.
int cuModuleLoadData(void** module) {
    static int loaded = 0;
    return answer(module, dlopen(loaded++ == 0 ? "sarm-float.so" : "sarm-double.so", RTLD_NOW));
}

int cuModuleGetFunction(Function** function, void* module, const char* name) {
    return answer(function, new Function{reinterpret_cast<Launch>(dlsym(module, "launch")), name});
}

int cuLaunchKernel(const Function* function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned,
                   unsigned shared, void*, void**, void** extra) {
    const std::size_t bytes = *static_cast<std::size_t*>(extra[3]);
    return function->launch(function->name.c_str(), blocks, threads, shared, extra[1], bytes) ? kSuccess
                                                                                              : kLaunchFailed;
}
}
