/**
 * CUDA C++ by the name that it defines, with all of that name's overloads. A definition may use others, and needs no
 * header.
 */
export type Definitions = Record<string, string>;
