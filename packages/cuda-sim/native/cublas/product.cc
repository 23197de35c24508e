#include "product.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "library/narrow_float.h"

namespace cuda_sim::cublas {
namespace {

using Complex = std::complex<double>;
using library::NarrowFloat;

// TF32 keeps 10 of a float's 23 fraction bits.
double RoundToTf32(double value) {
  if (!std::isfinite(value)) return value;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(static_cast<float>(value)) + 0x1000) & ~0x1fffu);
}

Complex RoundToTf32(Complex value) { return {RoundToTf32(value.real()), RoundToTf32(value.imag())}; }

template <class Wide>
Wide Scalar(Complex value) {
  if constexpr (std::is_same_v<Wide, Complex>) {
    return value;
  } else {
    return value.real();
  }
}

// One matrix of a batch after its operation, dense and column by column.
template <class Stored, class Wide>
std::vector<Wide> Unpack(const Matrices& from, int64_t batch, int64_t rows, int64_t columns, bool rounds_to_tf32) {
  const Stored* first = static_cast<const Stored*>(from.address) + batch * from.batch_stride;
  const int64_t row_step = from.operation == CUBLAS_OP_N ? 1 : from.leading;
  const int64_t column_step = from.operation == CUBLAS_OP_N ? from.leading : 1;
  std::vector<Wide> dense(rows * columns);
  for (int64_t column = 0; column < columns; column++) {
    for (int64_t row = 0; row < rows; row++) {
      Wide value(first[row * row_step + column * column_step]);
      if (from.operation == CUBLAS_OP_C) value = Scalar<Wide>(std::conj(value));
      dense[column * rows + row] = rounds_to_tf32 ? RoundToTf32(value) : value;
    }
  }
  return dense;
}

template <class Stored, class Wide>
void MultiplyAs(const Product& product) {
  const int64_t m = product.m, n = product.n, k = product.k;
  const Wide alpha = Scalar<Wide>(product.alpha), beta = Scalar<Wide>(product.beta);
  std::vector<Wide> sums(m);
  for (int64_t batch = 0; batch < product.batches; batch++) {
    const auto a = Unpack<Stored, Wide>(product.a, batch, m, k, product.rounds_to_tf32);
    const auto b = Unpack<Stored, Wide>(product.b, batch, k, n, product.rounds_to_tf32);
    Stored* c = static_cast<Stored*>(const_cast<void*>(product.c.address)) + batch * product.c.batch_stride;
    for (int64_t column = 0; column < n; column++, c += product.c.leading) {
      std::ranges::fill(sums, Wide{});
      for (int64_t inner = 0; inner < k; inner++) {
        const Wide factor = b[column * k + inner];
        for (int64_t row = 0; row < m; row++) sums[row] += a[inner * m + row] * factor;
      }
      for (int64_t row = 0; row < m; row++) {
        const Wide scaled = alpha == Wide{1} ? sums[row] : alpha * sums[row];
        c[row] = Stored(beta == Wide{} ? scaled : scaled + beta * Wide(c[row]));
      }
    }
  }
}

}  // namespace

void Multiply(const Product& product) {
  switch (product.c.type) {
    case CUDA_R_16F:
      return MultiplyAs<NarrowFloat<10>, double>(product);
    case CUDA_R_16BF:
      return MultiplyAs<NarrowFloat<7>, double>(product);
    case CUDA_R_32F:
      return MultiplyAs<float, double>(product);
    case CUDA_R_64F:
      return MultiplyAs<double, double>(product);
    case CUDA_C_32F:
      return MultiplyAs<std::complex<float>, Complex>(product);
    default:
      return MultiplyAs<Complex, Complex>(product);
  }
}

}  // namespace cuda_sim::cublas
