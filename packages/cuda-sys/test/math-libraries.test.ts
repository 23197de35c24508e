// Each math library does real work, and JavaScript works out the same answer. Matrices are stored by columns.
import * as blas from "cuda-sys/cublas";
import * as lt from "cuda-sys/cublaslt";
import * as fft from "cuda-sys/cufft";
import * as rand from "cuda-sys/curand";
import * as solver from "cuda-sys/cusolver";
import * as sparse from "cuda-sys/cusparse";
import * as rt from "cuda-sys/runtime";
import { expect, test } from "vitest";
import { allocate, download, expectClose, ok, output, range, sum, upload, useGpu } from "./fixtures/gpu.js";

/** Small integers, whose products and sums are exact. */
const integers = (length: number, seed: number) => range(length).map((index) => ((index * 7 + seed) % 11) - 5);

function product(a: number[], b: number[], rows: number, inner: number): number[] {
  return range((rows * b.length) / inner).map((at) => {
    const [row, column] = [at % rows, Math.floor(at / rows)];
    return sum(range(inner).map((step) => a[row + step * rows] * b[step + column * inner]));
  });
}

test("cuBLAS multiplies matrices in the runtime's memory", (context) => {
  useGpu(context, "cublas", "runtime");
  const matrices = [integers(2 * 3, 1), integers(3 * 2, 2), integers(2 * 2, 3)];
  const [a, b, c] = matrices.map((values) => {
    const address = output((out) => rt.cudaMalloc(out, 4 * values.length));
    ok(blas.cublasSetVector(values.length, 4, Float32Array.from(values), 1, address, 1));
    return address;
  });
  const handle = output(blas.cublasCreate);
  const { CUBLAS_OP_N: plain } = blas.cublasOperation_t;
  ok(blas.cublasSgemm(handle, plain, plain, 2, 2, 3, Float32Array.of(2), a, 2, b, 3, Float32Array.of(-1), c, 2));
  const expected = product(matrices[0], matrices[1], 2, 3).map((value, at) => 2 * value - matrices[2][at]);
  expectClose(download(c, new Float32Array(4)), expected, 1e-6);
  expect([blas.cublasDestroy(handle), ...[a, b, c].map(rt.cudaFree)]).toEqual([0, 0, 0, 0]);
});

test("cuBLASLt adds a bias to a product, in its epilogue", (context) => {
  useGpu(context, "cublaslt");
  const [rows, inner, columns] = [32, 24, 16];
  const [a, b, bias] = [integers(rows * inner, 1), integers(inner * columns, 4), range(rows).map((row) => 100 * row)];
  const [onA, onB, onBias] = [a, b, bias].map((values) => upload(Float32Array.from(values)));
  const onD = allocate(4 * rows * columns);
  const { CUDA_R_32F } = lt.cudaDataType;
  const attributes = lt.cublasLtMatmulDescAttributes_t;

  const handle = output(lt.cublasLtCreate);
  const matmul = output((out) =>
    lt.cublasLtMatmulDescCreate(out, lt.cublasComputeType_t.CUBLAS_COMPUTE_32F, CUDA_R_32F),
  );
  const epilogue = Uint32Array.of(lt.cublasLtEpilogue_t.CUBLASLT_EPILOGUE_BIAS);
  ok(lt.cublasLtMatmulDescSetAttribute(matmul, attributes.CUBLASLT_MATMUL_DESC_EPILOGUE, epilogue, 4));
  ok(
    lt.cublasLtMatmulDescSetAttribute(
      matmul,
      attributes.CUBLASLT_MATMUL_DESC_BIAS_POINTER,
      BigUint64Array.of(onBias),
      8,
    ),
  );
  const layout = (height: number, width: number) =>
    output((out) => lt.cublasLtMatrixLayoutCreate(out, CUDA_R_32F, height, width, height));
  const [ofA, ofB, ofD] = [layout(rows, inner), layout(inner, columns), layout(rows, columns)];
  const preference = output(lt.cublasLtMatmulPreferenceCreate);
  const [choices, count] = [lt.cublasLtMatmulHeuristicResult_t.array(2), new Int32Array(1)];
  ok(lt.cublasLtMatmulAlgoGetHeuristic(handle, matmul, ofA, ofB, ofD, ofD, preference, choices.length, choices, count));
  expect(count[0]).toBeGreaterThan(0);
  const [one, zero, { algo }] = [Float32Array.of(1), Float32Array.of(0), choices.at(0)];
  ok(lt.cublasLtMatmul(handle, matmul, one, onA, ofA, onB, ofB, zero, onD, ofD, onD, ofD, algo, null, 0, null));

  const expected = product(a, b, rows, inner).map((value, at) => value + bias[at % rows]);
  expectClose(download(onD, new Float32Array(rows * columns)), expected, 1e-6);
  for (const each of [ofA, ofB, ofD]) ok(lt.cublasLtMatrixLayoutDestroy(each));
  ok(
    lt.cublasLtMatmulPreferenceDestroy(preference) ||
      lt.cublasLtMatmulDescDestroy(matmul) ||
      lt.cublasLtDestroy(handle),
  );
});

test("cuFFT transforms a signal, and Xt takes it back", (context) => {
  useGpu(context, "cufft");
  const n = 60;
  // Real and imaginary parts alternate.
  const signal = range(2 * n).map((index) => Math.sin(index * index));
  const spectrum = range(n).flatMap((frequency) => {
    const terms = range(n).map((time) => {
      const [angle, real, imaginary] = [(-2 * Math.PI * frequency * time) / n, signal[2 * time], signal[2 * time + 1]];
      return [
        real * Math.cos(angle) - imaginary * Math.sin(angle),
        real * Math.sin(angle) + imaginary * Math.cos(angle),
      ];
    });
    return [0, 1].map((part) => sum(terms.map((term) => term[part])));
  });
  const data = upload(Float64Array.from(signal));
  const [forward, inverse] = [new Int32Array(1), new Int32Array(1)];

  ok(fft.cufftPlan1d(forward, n, fft.cufftType.CUFFT_Z2Z, 1));
  ok(fft.cufftExecZ2Z(forward[0], data, data, fft.CUFFT_FORWARD));
  expectClose(download(data, new Float64Array(2 * n)), spectrum, 1e-10);

  const [type, sizes, workBytes] = [fft.cudaDataType.CUDA_C_64F, BigInt64Array.of(BigInt(n)), new BigUint64Array(1)];
  ok(fft.cufftCreate(inverse));
  ok(fft.cufftXtMakePlanMany(inverse[0], 1, sizes, null, 1, n, type, null, 1, n, type, 1, workBytes, type));
  ok(fft.cufftXtExec(inverse[0], data, data, fft.CUFFT_INVERSE));
  expectClose(
    download(data, new Float64Array(2 * n)).map((value) => value / n),
    signal,
    1e-12,
  );
  ok(fft.cufftDestroy(forward[0]) || fft.cufftDestroy(inverse[0]));
});

test("cuRAND draws Sobol's sequence, and normal values of the mean and deviation asked for", (context) => {
  useGpu(context, "curand");
  const count = 1 << 16;
  const data = allocate(8 * count);
  const { CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_PSEUDO_PHILOX4_32_10 } = rand.curandRngType_t;

  const sobol = output((out) => rand.curandCreateGenerator(out, CURAND_RNG_QUASI_SOBOL32));
  ok(rand.curandGenerate(sobol, data, count));
  // In one dimension it is the Gray code with its bits reversed.
  const reversed = (bits: number) => Number.parseInt([...bits.toString(2).padStart(32, "0")].reverse().join(""), 2);
  expect(download(data, new Uint32Array(count))).toEqual(range(count).map((index) => reversed(index ^ (index >> 1))));

  const philox = output((out) => rand.curandCreateGenerator(out, CURAND_RNG_PSEUDO_PHILOX4_32_10));
  ok(rand.curandSetPseudoRandomGeneratorSeed(philox, 2n ** 63n + 5n));
  ok(rand.curandGenerateNormalDouble(philox, data, count, 10, 3));
  const draws = download(data, new Float64Array(count));
  const mean = sum(draws) / count;
  const deviation = Math.sqrt(sum(draws.map((value) => (value - mean) ** 2)) / count);
  // Five standard errors of the mean.
  expectClose([mean, deviation], [10, 3], (5 * 3) / Math.sqrt(count));
  ok(rand.curandDestroyGenerator(sobol) || rand.curandDestroyGenerator(philox));
});

test("cuSOLVER solves a system by Cholesky's method", (context) => {
  useGpu(context, "cusolver");
  const n = 20;
  // Symmetric with a dominant diagonal, and so positive definite.
  const matrix = range(n * n).map((at) => (at % (n + 1) === 0 ? n : 1 / (1 + Math.abs((at % n) - Math.floor(at / n)))));
  const solution = integers(n, 2);
  const [a, b] = [matrix, product(matrix, solution, n, n)].map((values) => upload(Float64Array.from(values)));
  const [info, workLength] = [upload(Int32Array.of(-1)), new Int32Array(1)];
  const { CUBLAS_FILL_MODE_LOWER: lower } = solver.cublasFillMode_t;

  const handle = output(solver.cusolverDnCreate);
  ok(solver.cusolverDnDpotrf_bufferSize(handle, lower, n, a, n, workLength));
  ok(solver.cusolverDnDpotrf(handle, lower, n, a, n, allocate(8 * workLength[0]), workLength[0], info));
  expect(download(info, new Int32Array(1))).toEqual([0]);
  ok(solver.cusolverDnDpotrs(handle, lower, n, 1, a, n, b, n, info));
  expectClose(download(b, new Float64Array(n)), solution, 1e-12);
  ok(solver.cusolverDnDestroy(handle));
});

test("cuSPARSE multiplies a CSR matrix by a vector", (context) => {
  useGpu(context, "cusparse");
  const [rows, columns] = [30, 40];
  const columnsOf = range(rows).map((row) => range(columns).filter((column) => (row * column + row) % 7 === 3));
  const entry = (row: number, column: number) => row - 2 * column + 0.5;
  const offsets = range(rows + 1).map((row) => columnsOf.slice(0, row).flat().length);
  const values = columnsOf.flatMap((each, row) => each.map((column) => entry(row, column)));
  const [x, onY] = [integers(columns, 5), upload(new Float32Array(rows))];
  const [onOffsets, onColumns] = [offsets, columnsOf.flat()].map((indices) => upload(Int32Array.from(indices)));
  const [onValues, onX] = [values, x].map((numbers) => upload(Float32Array.from(numbers)));
  const { CUDA_R_32F: type } = sparse.cudaDataType;
  const { CUSPARSE_INDEX_32I: index } = sparse.cusparseIndexType_t;
  const { CUSPARSE_INDEX_BASE_ZERO: base } = sparse.cusparseIndexBase_t;

  const handle = output(sparse.cusparseCreate);
  const matrix = output((out) =>
    sparse.cusparseCreateCsr(
      out,
      rows,
      columns,
      values.length,
      onOffsets,
      onColumns,
      onValues,
      index,
      index,
      base,
      type,
    ),
  );
  const ofX = output((out) => sparse.cusparseCreateDnVec(out, columns, onX, type));
  const ofY = output((out) => sparse.cusparseCreateDnVec(out, rows, onY, type));
  const plain = sparse.cusparseOperation_t.CUSPARSE_OPERATION_NON_TRANSPOSE;
  const algorithm = sparse.cusparseSpMVAlg_t.CUSPARSE_SPMV_ALG_DEFAULT;
  const job = [handle, plain, Float32Array.of(2), matrix, ofX, Float32Array.of(0), ofY, type, algorithm] as const;
  ok(sparse.cusparseSpMV(...job, allocate(output((out) => sparse.cusparseSpMV_bufferSize(...job, out)))));

  const expected = columnsOf.map((each, row) => 2 * sum(each.map((column) => entry(row, column) * x[column])));
  expectClose(download(onY, new Float32Array(rows)), expected, 1e-6);
  ok(sparse.cusparseDestroyDnVec(ofX) || sparse.cusparseDestroyDnVec(ofY));
  ok(sparse.cusparseDestroySpMat(matrix) || sparse.cusparseDestroy(handle));
});
