/** The ways in which a process is made to end, and the code that each must give. */
export const EXIT_CODES = { natural: 0, exit: 3, exitInCapture: 3, uncaught: 1, unhandledRejection: 1 };

export type Route = keyof typeof EXIT_CODES;

export const PLANNED_ERROR = "the planned error";
