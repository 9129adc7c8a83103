// Exceptions find their handlers, and leave every frame and register as the catcher had them.
// flags: -std=c++14
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <pthread.h>
#include <unwind.h>

#define APART __attribute__((noinline))

struct Noisy {
  const char *name;
  ~Noisy() { printf("~%s ", name); }
};
struct Base { virtual ~Base() {} int code = 1; };
struct Derived : Base { Derived() { code = 2; } };
struct Triple { long a, b, c; };

volatile int one = 1;
volatile double half = 0.5;

APART void fail(int kind) {
  switch (kind) {
  case 1: throw 7;
  case 2: throw 'c';
  case 3: throw Derived();
  case 4: throw 2.5;
  case 5: throw "text";
  }
}

APART void select_handler(int kind) {
  Noisy outer{"outer"};
  try {
    Noisy middle{"middle"};
    try {
      Noisy inner{"inner"};
      fail(kind);
    } catch (char c) {
      printf("char %c ", c);
      throw;
    } catch (const Base &base) {
      printf("base %d ", base.code);
    }
  } catch (int n) {
    printf("int %d ", n);
  } catch (double x) {
    printf("double %g ", x);
  } catch (...) {
    printf("other ");
  }
}

// It saves every register that calls keep, and fills each with something else.
APART int crowd(int kind) {
  int a = one, b = one, c = one, d = one, e = one, f = one, g = one, h = one, i = one, j = one, k = one, l = one;
  double p = half, q = half, r = half, s = half, t = half, u = half, v = half, w = half, x = half, y = half;
  fail(kind);
  return a + b * c + d * e + f * g + h * i + j * k + l + int(p * q + r * s + t * u + v * w + x * y);
}

APART int early_return(int kind) { return kind == 0 ? 0 : crowd(kind) + one; }

APART int dynamic_frame(int kind) {
  volatile char bytes[one * 100 + kind];
  Noisy noisy{"dynamic"};
  bytes[3] = 5;
  try {
    return early_return(kind);
  } catch (char) {
    return bytes[3];
  }
}

APART int large_frame(int kind) {
  volatile char bytes[70000];
  bytes[69999] = 1;
  return dynamic_frame(kind) + bytes[69999];
}

APART int variadic(int count, ...) {
  va_list list;
  va_start(list, count);
  int kind = 0;
  while (count--) kind = va_arg(list, int);
  va_end(list);
  return large_frame(kind) + one;
}

APART void keep_registers(int kind) {
  int a = one * 2, b = one * 3, c = one * 4, d = one * 5, e = one * 6, f = one * 7, g = one * 8, h = one * 9;
  int i = one * 10, j = one * 11, k = one * 12, l = one * 13, m = one * 14, progress = 0;
  double p = half * 3, q = half * 5, r = half * 7, s = half * 9;
  for (int round = 0; round < 3; round++) {
    try {
      progress += 1;
      a += variadic(2, 0, round == 0 ? kind : 0);
      progress += 10;
      p += variadic(5, 1, 2, 3, 4, round == 1 ? kind : 0);
      progress += 100;
    } catch (int n) {
      b += n + progress;
    }
  }
  printf("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %g %g %g %g\n", a, b, c, d, e, f, g, h, i, j, k, l, m, progress, p, q, r, s);
}

template <class T> APART T give(T value, int kind) {
  fail(kind);
  return value;
}

template <class T> APART T result_or(T value, T other, int kind) {
  try {
    return give(value, kind);
  } catch (int) {
    return other;
  }
}

APART void filtered(int kind) throw(int, char) { fail(kind); }
APART void sealed(int kind) noexcept { fail(kind); }

static _Unwind_Reason_Code count_frame(_Unwind_Context *, void *count) {
  ++*static_cast<int *>(count);
  return _URC_NO_REASON;
}

APART int frames(int depth) {
  int count = 0;
  if (depth == 0) _Unwind_Backtrace(count_frame, &count);
  else count = frames(depth - 1);
  return count * one;
}

APART void leave_thread() {
  Noisy noisy{"callee"};
  pthread_exit(nullptr);
}

int main() {
  for (int kind = 0; kind <= 5; kind++) select_handler(kind), puts("");
  for (int kind = 0; kind <= 2; kind++) keep_registers(kind);
  for (int kind = 0; kind <= 1; kind++)
    printf("%d %lld %g %g %ld\n", result_or<signed char>(-3, 4, kind), result_or(1LL << 40, -5LL, kind),
           result_or(1.5f, 2.5f, kind), result_or(3.5, 4.5, kind), result_or(Triple{1, 2, 3}, Triple{4, 5, 6}, kind).c);

  std::set_unexpected([] { throw 99; });
  for (int kind = 1; kind <= 4; kind++) {
    try {
      filtered(kind);
    } catch (int n) {
      printf("passed %d\n", n);
    } catch (char c) {
      printf("passed %c\n", c);
    }
  }
  printf("%d more frames\n", frames(5) - frames(0));

  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *) -> void * { Noisy noisy{"thread"}; leave_thread(); return nullptr; }, nullptr);
  pthread_join(thread, nullptr);

  std::set_terminate([] { puts("terminated"); exit(0); });
  try {
    sealed(one);
  } catch (...) {
    puts("escaped");
  }
}
