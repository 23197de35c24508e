// An HTTP similarity search over a million f16 rows. Four Workers share one copy of them on the GPU, which is replaced
// while they serve. It listens on a free port of 127.0.0.1, checks itself under load and ends.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { checkServer } from "./check/check-server.js";
import { loadMatrix } from "./matrix.js";
import { SearchPool } from "./pool.js";
import { createSearchServer } from "./server.js";

await using pool = new SearchPool(4);
{
  using rows = loadMatrix(1);
  await pool.swap(rows, 1);
}

await using server = createSearchServer(pool);
await once(server.listen(0, "127.0.0.1"), "listening");

await checkServer(`http://127.0.0.1:${(server.address() as AddressInfo).port}/search`, pool);
