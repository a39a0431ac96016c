// Assorted operations on TensorFlow.js under Node. With "ragged", a batched product whose inner size
// is no multiple of a tile, which reads past the end of a batch.
import { create, globals } from "webgpu";

Object.assign(globalThis, globals);
const navigator = { gpu: create([]), userAgent: "" };
Object.defineProperty(globalThis, "navigator", { value: navigator });
const tf = await import("@tensorflow/tfjs-core");
await import("@tensorflow/tfjs-backend-webgpu");
tf.env().set("WEBGPU_CPU_FORWARD", false);
await tf.setBackend("webgpu");

let seed = 0;
const draw = (...shape) => tf.randomUniform(shape, -1, 1, "float32", ++seed);
function ragged() {
  const b = new Float32Array(2 * 37 * 40).fill(1);
  b[37 * 40] = Infinity;
  return [tf.matMul(draw(2, 40, 37), tf.tensor(b, [2, 37, 40]))];
}
const assorted = () => [
  tf.softmax(tf.relu(tf.add(tf.matMul(draw(64, 64), draw(64, 64)), draw(64)))),
  tf.maxPool(tf.conv2d(draw(1, 16, 16, 4), draw(3, 3, 4, 8), 1, "same"), 2, 2, "valid"),
  tf.depthwiseConv2d(draw(1, 16, 16, 4), draw(3, 3, 4, 1), 1, "same"),
  tf.mean(tf.transpose(draw(33, 65)), 1),
  tf.argMax(draw(9, 300), 1),
  tf.cumsum(draw(5, 40), 1),
  tf.concat([tf.pad(draw(3, 5), [[1, 1], [0, 2]]), tf.tile(draw(1, 7), [2, 1])]),
  tf.gather(draw(10, 6), tf.tensor1d([3, 1, 9], "int32")),
  tf.image.resizeBilinear(draw(1, 9, 9, 3), [13, 13]),
  tf.topk(draw(4, 50), 5).values,
];
for (const result of process.argv[2] === "ragged" ? ragged() : assorted()) {
  console.log((await result.data())[0]);
}
process.exit(0);
