import { inspect } from "node:util";

/** The key under which our objects tell which copy of the package made them. A process can load several. */
export const packageCopy: unique symbol = Symbol.for("cuda-safe.packageCopy");
export const THIS_COPY: symbol = Symbol("this copy of cuda-safe");

const TICKET_ID = /^[0-9a-f]{32}$/;

type Ours = { [packageCopy]?: symbol; memory?: Ours };

function isFromAnotherCopy(value: Ours): boolean {
  return (value[packageCopy] ?? value.memory?.[packageCopy] ?? THIS_COPY) !== THIS_COPY;
}

/** A ticket that was just made has a getter for its id, which this must not call. */
function isTicket(value: unknown): value is { class: string } {
  const own = (key: string) => Object.getOwnPropertyDescriptor(Object(value), key);
  const id = own("id");
  return (
    typeof own("class")?.value === "string" &&
    (id?.get !== undefined || (typeof id?.value === "string" && TICKET_ID.test(id.value)))
  );
}

/** A short name for any value, for an error message. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null && Symbol.toStringTag in value) {
    const name = String(value[Symbol.toStringTag]);
    return isFromAnotherCopy(value as Ours)
      ? `${name} from another copy of cuda-safe (it was loaded again or is installed twice)`
      : name;
  }
  if (isTicket(value)) return `a ticket, which ${value.class}.open() has to open first`;
  return inspect(value, { depth: 0, maxArrayLength: 4, maxStringLength: 20, breakLength: Infinity, compact: true });
}
