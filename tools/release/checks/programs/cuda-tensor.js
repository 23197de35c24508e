import { calc, Tensor } from "cuda-tensor";

Tensor.from([0, 1, 2]).then(async (tensor) => {
  console.log((await calc`${tensor} + 1`.toArray()).join());
  tensor.dispose();
});
