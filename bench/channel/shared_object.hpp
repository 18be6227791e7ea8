#pragma once

#include <sys/mman.h>

#include <memory>
#include <new>

namespace weir::bench {

/// A `T` that stays shared across a fork.
template <class T>
class SharedObject {
 public:
  SharedObject() {
    void* memory =
        ::mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    object_ = new (memory) T();
  }

  SharedObject(const SharedObject&) = delete;
  SharedObject& operator=(const SharedObject&) = delete;

  ~SharedObject() {
    std::destroy_at(object_);
    ::munmap(object_, sizeof(T));
  }

  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }

 private:
  T* object_;
};

}  // namespace weir::bench
