// A small network's forward and backward passes, and assorted array work, on jax-js.
import { defaultDevice, grad, init, jit, lax, nn, numpy as np, random } from "@jax-js/jax";

await init("webgpu");
defaultDevice("webgpu");
const draw = (seed, shape) => random.normal(random.key(seed), shape);
const loss = (w, x) => nn.logSoftmax(nn.gelu(np.matmul(x, w))).mean();
const results = [
  jit(grad(loss))(draw(1, [37, 19]), draw(2, [21, 37])),
  np.sort(draw(3, [5, 100])),
  np.cumsum(draw(4, [7, 33]), 1),
  np.argmax(draw(5, [9, 65]), 1),
  lax.conv(draw(6, [1, 3, 17, 17]), draw(7, [4, 3, 3, 3]), [1, 1], "SAME"),
  np.take(draw(8, [10, 6]), np.array([3, 1, 9], { dtype: np.int32 }), 0),
];
for (const result of results) console.log((await result.data())[0]);
