// Philox4x32-10 in bigints, from the paper of Salmon, Moraes, Dror and Shaw.

const low = (value: bigint): bigint => BigInt.asUintN(32, value);

export function philox(counter: number[], key: number[]): number[] {
  let x = counter.map(BigInt);
  for (let round = 0n; round < 10n; round++) {
    const k = [low(BigInt(key[0]) + round * 0x9e3779b9n), low(BigInt(key[1]) + round * 0xbb67ae85n)];
    const [p, q] = [0xd2511f53n * x[0], 0xcd9e8d57n * x[2]];
    x = [(q >> 32n) ^ x[1] ^ k[0], low(q), (p >> 32n) ^ x[3] ^ k[1], low(p)];
  }
  return x.map(Number);
}

export const wordsOf = (value: bigint | number): number[] =>
  [BigInt(value), BigInt(value) >> 32n].map((part) => Number(low(part)));

/** From Random123's kat_vectors. */
export const KNOWN_ANSWERS = [
  { counter: [0, 0, 0, 0], key: [0, 0], answer: [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8] },
  {
    counter: Array(4).fill(0xffffffff),
    key: Array(2).fill(0xffffffff),
    answer: [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
  },
  {
    counter: [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
    key: [0xa4093822, 0x299f31d0],
    answer: [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
  },
];
