// Asks Enzyme for the gradient of the function in objective.rs.

extern "C" double objective(const double* theta, long len, const void* data);
extern "C" void __enzyme_autodiff(...);

static void write_value(const double* theta, long len, const void* data, double* value) {
  *value = objective(theta, len, data);
}

extern "C" __attribute__((used, noinline)) double write_grad(const double* theta, long len, const void* data,
                                                             double* gradient) {
  double value = 0, seed = 1;
  for (long i = 0; i < len; i++) gradient[i] = 0;
  __enzyme_autodiff((void*)write_value, enzyme_dup, theta, gradient, enzyme_const, len, enzyme_const, data,
                    enzyme_dup, &value, &seed);
  return value;
}

// The package compiles a file only as a JAX kernel, so it needs an entry point.
template <class... T> void kernel(T&...) {}
