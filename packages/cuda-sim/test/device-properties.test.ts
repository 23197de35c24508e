import { runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { expectToPass, prelude } from "./simulated.js";

const tools = `
  import * as runtime from "cuda-sys/runtime";
  function propertiesOf(device) {
    const properties = new runtime.cudaDeviceProp();
    must(runtime.cudaGetDeviceProperties(properties, device));
    return properties;
  }`;

test("cudaGetDeviceProperties agrees with the attributes and the driver, on either backend", async () => {
  const script = `
    const properties = propertiesOf(0);
    const attribute = (name) => readInt(runtime.cudaDeviceGetAttribute, runtime.cudaDeviceAttr[name], 0)[1];
    const attributes = Object.keys(runtime.cudaDeviceAttr);
    const renamed = {
      major: "ComputeCapabilityMajor",
      minor: "ComputeCapabilityMinor",
      sharedMemPerBlock: "MaxSharedMemoryPerBlock",
      sharedMemPerBlockOptin: "MaxSharedMemoryPerBlockOptin",
      regsPerBlock: "MaxRegistersPerBlock",
      totalConstMem: "TotalConstantMemory",
      memoryBusWidth: "GlobalMemoryBusWidth",
      maxThreadsDim: "MaxBlockDim[XYZ]",
      maxGridSize: "MaxGridDim[XYZ]",
    };
    let compared = 0;
    for (const [field, value] of Object.entries(properties.toJSON())) {
      const pattern = new RegExp("^cudaDevAttr" + (renamed[field] ?? field) + "(Width|Height|Depth|Layers|Pitch)?$", "i");
      const expected = attributes.filter((name) => pattern.test(name)).map(attribute);
      if (expected.length === 0) continue;
      assert.deepEqual([field, [value].flat().map((each) => each | 0)], [field, expected]);
      compared++;
    }
    assert.ok(compared > 60, "compared " + compared);

    const [name, uuid] = [new Uint8Array(256), new cu.CUuuid()];
    must(cu.cuDeviceGetName(name, name.length, 0) || cu.cuDeviceGetUuid(uuid, 0));
    assert.equal(host.readString(properties.name), host.readString(name));
    assert.deepEqual(properties.uuid.bytes, uuid.bytes);
    assert.equal(properties.totalGlobalMem, make(cu.cuDeviceTotalMem, 0));
    assert.equal(runtime.cudaGetDeviceProperties(properties, 99), 101);
    assert.equal(runtime.cudaGetDeviceProperties(null, 0), 1);`;
  expect(await runScript(prelude + tools + script)).toMatchObject({ code: 0, stderr: "" });
});

test("the properties follow the settings and the device", () =>
  expectToPass(
    `${tools}
    const [first, second] = [0, 1].map(propertiesOf);
    assert.deepEqual([second.totalGlobalMem, second.concurrentManagedAccess], [16n << 20n, 0]);
    assert.notEqual(first.pciBusID, second.pciBusID);
    assert.notDeepEqual(first.uuid, second.uuid);`,
    { devices: 2, memory: 16 << 20, concurrentManagedAccess: 0 },
  ));
